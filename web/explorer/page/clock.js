// The model's buckets: 168 hours from Monday 00:00, and four weeks a month.

export const DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
export const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const WEEKS_OF_MONTH = ["1–7", "8–14", "15–21", "22–end"];

const twoDigits = (number) => String(number).padStart(2, "0");
const weekday = (date) => (date.getDay() + 6) % 7;

export const timeName = (hour) => `${twoDigits(hour % 24)}:00`;
export const hourName = (hour) => `${DAYS[Math.floor(hour / 24)]} ${timeName(hour)}`;
export const weekName = (week) => `${MONTHS[Math.floor(week / 4)]} ${WEEKS_OF_MONTH[week % 4]}`;

export function bucketsNow() {
  const now = new Date();
  const weekOfMonth = Math.min(Math.floor((now.getDate() - 1) / 7), 3);
  return { hour: weekday(now) * 24 + now.getHours(), week: now.getMonth() * 4 + weekOfMonth };
}

// A wall-clock time this year that falls in both buckets. Every week holds every weekday.
export function timeIn(hour, week) {
  const first = new Date(new Date().getFullYear(), Math.floor(week / 4), (week % 4) * 7 + 1, 12);
  const day = first.getDate() + ((Math.floor(hour / 24) - weekday(first) + 7) % 7);
  const date = [first.getFullYear(), first.getMonth() + 1, day].map(twoDigits).join("-");
  return `${date}T${twoDigits(hour % 24)}:00`;
}

export function durationName(seconds) {
  const units = { day: 86400, hour: 3600, minute: 60, second: 1 };
  const unit = Object.keys(units).find((name) => seconds >= 2 * units[name]) ?? "second";
  const count = Math.floor(seconds / units[unit]);
  return count.toLocaleString("en", { style: "unit", unit, unitDisplay: "long" });
}
