"""The names of the buckets."""

DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def hour_name(hour: int) -> str:
    return f"{DAYS[hour // 24][:3]} {hour % 24:02}:00"


def week_name(week: int) -> str:
    return f"{MONTHS[week // 4]} {('1-7', '8-14', '15-21', 'from the 22nd')[week % 4]}"
