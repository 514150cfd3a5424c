package peers;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.LocalDate;

/** A shout counts in two slots of its period, which is one year in one country. */
record Shout(String text, String language, int period, int hour, int week) {
  static final int HOURS = 168, WEEKS = 48, BUCKETS = HOURS + WEEKS;
  private static final int FIRST_YEAR = 1988, YEARS = 128, COUNTRIES = 1 + 26 * 26;
  static final int SLOTS = COUNTRIES * YEARS * BUCKETS;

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
    return new Shout(text, language, place * YEARS + day.getYear() - FIRST_YEAR, hour, week);
  }

  static int hourSlot(int period, int hour) {
    return period * BUCKETS + hour;
  }

  static int weekSlot(int period, int week) {
    return period * BUCKETS + HOURS + week;
  }

  private static int number(String stamp, int start, int end) {
    return Integer.parseInt(stamp, start, end, 10);
  }
}
