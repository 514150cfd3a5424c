package peers;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.LocalDate;

/** A shout and its two slots: an hour of the week, and a week of one year in one country. */
record Shout(String text, String language, int hourSlot, int seasonSlot) {
  static final int HOURS = 168, WEEKS = 48;
  private static final int FIRST_YEAR = 1988, YEARS = 128, COUNTRIES = 1 + 26 * 26;
  static final int SLOTS = HOURS + COUNTRIES * YEARS * WEEKS;

  private static final JsonFactory JSON = new JsonFactory();

  static Shout decode(byte[] value) {
    String text = "", language = "und", stamp = null, country = null;
    try (JsonParser parser = JSON.createParser(value)) {
      parser.nextToken();
      for (String field; (field = parser.nextFieldName()) != null; ) {
        parser.nextToken();
        switch (field) {
          case "text" -> text = parser.getText();
          case "lang" -> language = parser.getValueAsString(language);
          case "created_at" -> stamp = parser.getText();
          case "country" -> country = parser.getValueAsString();
          default -> parser.skipChildren();
        }
      }
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
    // The digits before the offset are local time, and OffsetDateTime.parse is slow.
    LocalDate day = LocalDate.of(number(stamp, 0, 4), number(stamp, 5, 7), number(stamp, 8, 10));
    int hour = day.getDayOfWeek().ordinal() * 24 + number(stamp, 11, 13);
    int week = (day.getMonthValue() - 1) * 4 + Math.min((day.getDayOfMonth() - 1) / 7, 3);
    int place = country == null ? 0 : 1 + (country.charAt(0) - 'A') * 26 + country.charAt(1) - 'A';
    int season = HOURS + (place * YEARS + day.getYear() - FIRST_YEAR) * WEEKS + week;
    return new Shout(text, language, hour, season);
  }

  private static int number(String stamp, int start, int end) {
    return Integer.parseInt(stamp, start, end, 10);
  }
}
