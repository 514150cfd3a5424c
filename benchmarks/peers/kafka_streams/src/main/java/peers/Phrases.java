package peers;

import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;

/** The 64-bit ids of a text's baseline and phrases. The low two bits are the number of words. */
final class Phrases {
  private static final int MAX_WORDS = 3;
  private static final LongOpenHashSet GLUE = new LongOpenHashSet(new Words().of(
      "a an the and or but if as so than that this these those of to for with from by at about "
          + "i i'm i've i'd me my you you're your he him his she her it it's its we our they them "
          + "their is are was were be been am do does did don't have has had will would can could "
          + "should not just very what which who there",
      true));

  private final Words words = new Words();
  private final LongArrayList ids = new LongArrayList();

  /** The id of one English word, or of the English baseline for "". */
  static long idOf(String word) {
    LongArrayList ids = new Phrases().of(word, "en");
    return ids.getLong(ids.size() - 1);
  }

  static boolean hasSeveralWords(long id) {
    return (id & 3) > 1;
  }

  /** A phrase is listed as often as it occurs. The next call reuses the list. */
  LongArrayList of(String text, String language) {
    boolean english = language.equals("en");
    LongArrayList keys = words.of(text, english);
    long baseline = HashCommon.mix((long) language.hashCode());
    ids.clear();
    ids.add(baseline << 2);
    int glue = 0; // a bit for each of the latest words
    int joined = 0;
    for (int last = 0; last < keys.size(); last++) {
      long key = keys.getLong(last);
      if (key == Words.BREAK) {
        joined = 0;
        continue;
      }
      joined = Math.min(joined + 1, MAX_WORDS);
      glue = glue << 1 | (english && GLUE.contains(key) ? 1 : 0);
      long hash = HashCommon.mix(baseline ^ key);
      ids.add(hash << 2 | 1);
      for (int extra = 1; extra < joined && (glue & 1) == 0; extra++) {
        hash = HashCommon.mix(hash ^ keys.getLong(last - extra));
        if ((glue >> extra & 1) == 0) {
          ids.add(hash << 2 | extra + 1);
        }
      }
    }
    return ids;
  }
}
