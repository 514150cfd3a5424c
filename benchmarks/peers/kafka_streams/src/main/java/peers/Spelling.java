package peers;

import java.text.Normalizer;
import java.text.Normalizer.Form;
import java.util.Locale;
import java.util.regex.Pattern;

/** Brings a text to the one spelling that the scanner reads. */
final class Spelling {
  private static final Pattern COMPANIONS =
      Pattern.compile(
          "[-–—] with \\p{Lu}[^\\s,]*+(?:(?:,? and |,? & |, | )\\p{Lu}[^\\s,]*+)*+"
              + "(?:,? and \\d++ others?)?(?=\\s*+$| *+(?:[(#<]|at |in |@ |https?:))");
  private static final Pattern TAG = Pattern.compile("</?[a-z]++(?: [^<>]*=[^<>]*+)?/?>");
  private static final Pattern CAMEL_CASE_HASHTAG =
      Pattern.compile("(?U)(?<![A-Za-z0-9/])#[A-Z0-9]*[a-z]+[A-Z]\\w*");
  private static final Pattern HUMP = Pattern.compile("(?<=[a-z])(?=[A-Z])");
  private static final Pattern INVISIBLE = Pattern.compile("[\\u00ad\\u200e\\u200f\\u2060\\ufeff]");

  private Spelling() {}

  static String normalise(String text, boolean english) {
    if (text.indexOf('&') >= 0) {
      text = text.replace("&amp;", "&").replace("&lt;", "<").replace("&gt;", ">");
    }
    if (text.indexOf('<') >= 0) {
      text = TAG.matcher(text).replaceAll("");
    }
    if (text.contains(" with ")) {
      text = COMPANIONS.matcher(text).replaceAll("");
    }
    if (text.indexOf('#') >= 0) {
      text = CAMEL_CASE_HASHTAG.matcher(text)
          .replaceAll(tag -> HUMP.matcher(tag.group()).replaceAll(" ") + ",");
    }
    if (!isAscii(text)) {
      text = text.replace('\u2122', ' '); // the trade mark sign
      text = INVISIBLE.matcher(Normalizer.normalize(text, Form.NFKC)).replaceAll("");
      text = english ? withoutAccents(text) : text;
    }
    return text.toLowerCase(Locale.ROOT);
  }

  private static boolean isAscii(String text) {
    int bits = 0;
    for (int at = 0; at < text.length(); at++) {
      bits |= text.charAt(at);
    }
    return bits < 0x80;
  }

  private static String withoutAccents(String text) {
    char[] letters = text.toCharArray();
    for (int at = 0; at < letters.length; at++) {
      char letter = letters[at];
      if (letter >= 0xC0 && letter <= 0x24F || letter >= 0x1E00 && letter <= 0x1EFF) {
        letters[at] = Normalizer.normalize(String.valueOf(letter), Form.NFD).charAt(0);
      }
    }
    return new String(letters);
  }
}
