package peers;

import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Set;

/** Scans a text into hashes of words, without making a string for any of them. */
final class Words {
  /** Stands for punctuation, a link or a mention: no phrase runs across it. */
  static final long BREAK = 0;

  private static final byte OTHER = 0, LETTER = 1, DIGIT = 2, MARK = 3;
  private static final byte APOSTROPHE = 4, SPACE = 5, EMOJI = 6;
  private static final byte[] KINDS = kinds();
  private static final int MAX_WORD = 64;
  private static final String INSIDE_LINKS = ".:@_-+";
  private static final Set<String> DOMAINS =
      Set.of("com net org edu gov biz info co io ly tv fm uk ru cn jp xyz example".split(" "));
  private static final long AND = key("and".toCharArray(), 0, 3);

  private final LongArrayList keys = new LongArrayList();
  private char[] text = new char[0];
  private int limit;

  /** The next call reuses the list. */
  LongArrayList of(String written, boolean english) {
    String normal = Spelling.normalise(written, english);
    limit = normal.length();
    if (text.length < limit + 2) {
      text = new char[limit + 2];
    }
    normal.getChars(0, limit, text, 0);
    text[limit] = text[limit + 1] = ' '; // so that looking ahead needs no check
    keys.clear();
    for (int at = 0; at < limit; ) {
      at = read(at);
    }
    return keys;
  }

  /** Reads the word or sign at `start`, and returns where it ends. */
  private int read(int start) {
    char first = text[start];
    switch (KINDS[first]) {
      case LETTER, DIGIT -> {
        int end = wordEnd(start);
        int link = text[end] != ' ' && INSIDE_LINKS.indexOf(text[end]) >= 0 ? linkEnd(start) : 0;
        keys.add(link > 0 || end - start > MAX_WORD ? BREAK : key(text, start, end));
        return link > 0 ? link : end;
      }
      case EMOJI -> {
        int point = Character.codePointAt(text, start);
        keys.add(BREAK);
        keys.add(HashCommon.mix((long) point));
        keys.add(BREAK);
        return start + Character.charCount(point);
      }
      case SPACE -> {
        if (first == '-' && (start == 0 || !isInWord(text[start - 1]))) {
          keys.add(BREAK);
        }
      }
      case OTHER, MARK -> keys.add(first == '&' ? AND : BREAK);
      default -> {}
    }
    return first == '@' ? handleEnd(start + 1) : start + 1;
  }

  private int wordEnd(int at) {
    while (true) {
      while (isInWord(text[at])) {
        at++;
      }
      byte next = KINDS[text[at + 1]];
      boolean inWord = KINDS[text[at]] == APOSTROPHE && next == LETTER;
      boolean inNumber =
          next == DIGIT && KINDS[text[at - 1]] == DIGIT && "/:.,".indexOf(text[at]) >= 0;
      if (!inWord && !inNumber) {
        return at;
      }
      at++;
    }
  }

  /** Where the link or e-mail address at `start` ends, or 0 if there is none. */
  private int linkEnd(int start) {
    int end = start;
    while (text[end] > ' ' && text[end] < 0x7F) {
      end++;
    }
    for (int at = start + 1; at < end - 1; at++) {
      if (text[at] == '@' || text[at] == ':' && text[at + 1] == '/') {
        return end;
      }
      if (text[at] == '.') {
        int after = at + 1;
        while (text[after] >= 'a' && text[after] <= 'z') {
          after++;
        }
        int size = after - at - 1;
        if (size >= 2 && size <= 3 && text[after] == '/'
            || DOMAINS.contains(new String(text, at + 1, size))
            || at == start + 3 && new String(text, start, 3).equals("www")) {
          return end;
        }
      }
    }
    return 0;
  }

  private int handleEnd(int at) {
    while (isInWord(text[at])
        || KINDS[text[at]] == APOSTROPHE
        || text[at] == '_'
        || INSIDE_LINKS.indexOf(text[at]) >= 0 && text[at + 1] > ' ') {
      at++;
    }
    return at;
  }

  /** A hash that a word's singular, plural and possessive share. */
  private static long key(char[] text, int start, int end) {
    if (text[end - 1] == 's' && end - start >= 3 && KINDS[text[end - 2]] == APOSTROPHE) {
      end -= 2;
    }
    if (text[end - 1] == 's' && end - start >= 4 && text[end - 2] != 's') {
      boolean news =
          end - start == 4 && text[start] == 'n' && text[start + 1] == 'e' && text[end - 2] == 'w';
      end -= news ? 0 : 1;
    }
    char last = text[end - 1];
    if (last == 'e' && end - start >= 5) {
      char before = text[end - 2], earlier = text[end - 3];
      boolean hissing =
          before == 'h' && (earlier == 'c' || earlier == 's') || before == 's' && earlier == 's';
      if (hissing || before == 'i' || before == 'o' || before == 'x') {
        end--;
        last = before;
      }
    } else if (last == 'y' && end - start >= 4) {
      last = 'i';
    }
    long key = 0xCBF29CE484222325L;
    for (int at = start; at < end - 1; at++) {
      if (KINDS[text[at]] != APOSTROPHE) {
        key = (key ^ text[at]) * 0x100000001B3L;
      }
    }
    return HashCommon.mix(key ^ last);
  }

  private static boolean isInWord(char character) {
    return KINDS[character] >= LETTER && KINDS[character] <= MARK;
  }

  private static byte[] kinds() {
    byte[] kinds = new byte[1 << 16];
    for (int point = 0; point < kinds.length; point++) {
      if (Character.isLetter(point)) {
        kinds[point] = LETTER;
      } else if (Character.isDigit(point)) {
        kinds[point] = DIGIT;
      } else if (point >= 0x300 && point <= 0x36F || point >= 0x483 && point <= 0x489) {
        kinds[point] = MARK;
      } else if ("'’".indexOf(point) >= 0) {
        kinds[point] = APOSTROPHE;
      } else if (" \t-‐\u200b".indexOf(point) >= 0) {
        kinds[point] = SPACE;
      } else if (point >= 0x2600 && point <= 0x27BF || point >= 0xD83C && point <= 0xD83E) {
        kinds[point] = EMOJI; // the second range holds the first halves of U+1F000 and on
      }
    }
    return kinds;
  }
}
