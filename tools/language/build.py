"""Build model/language/evidence.npz.

    python tools/language/build.py DATA_FOLDER

The folder holds tips-foursquare-nyc.jsonl.gz. The other sources are py3langid's model, VADER's
word list, common_words.txt and the dishes of tools/menu/lexicon.
"""

import gzip
import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from alphabets import SCRIPTS, character_tables, is_kana
from py3langid.langid import MODEL_FILE, LanguageIdentifier
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from timely_tips.model.arrays import Bools, Floats, Ints
from timely_tips.model.language import evidence
from timely_tips.model.language.evidence import CJK, MAX_NGRAM, STEP, hash_of, spell_out
from timely_tips.model.language.expectations import supported_languages
from timely_tips.model.text.word_table import table_of

HERE = Path(__file__).parent
# Widely written but unsupported. Without a column they would pass for their nearest neighbour.
UNSUPPORTED = {
    "latin": "eo la ha so yo ig zu xh sn rw om mg jv ht ku mt tk lb",
    "cyrillic": "ky tt tg",
    "arabic": "ps ug",
}
SCRIPTS_OF = {tag: language.scripts for tag, language in supported_languages().items()}
SCRIPTS_OF |= {tag: [script] for script, tags in UNSUPPORTED.items() for tag in tags.split()}
SCRIPTS_OF["und"] = ["other"]
TAGS = list(SCRIPTS_OF)
ENGLISH, JAPANESE, CHINESE = map(TAGS.index, ("en", "ja", "zh"))
CHINESE_GRAMMAR = "的是了很不我他她在有也就都和個這沒吃好"  # in Japan's code too
WORD = re.compile(r"[^\W\d_][\w\u0900-\u097f]*")


def main(data: Path) -> None:
    scripts, folded, votes = character_tables()
    writes = np.array([[script in SCRIPTS_OF[tag] for tag in TAGS] for script in SCRIPTS])
    ngrams = ngram_rows(writes)
    keys, row_of_key, rows = pack(ngrams, {})
    spelling_tables = table_of(keys, row_of_key, 0), rows

    def spelled(word: str) -> Floats:
        padded = np.frombuffer(f" {word} ".encode(), np.uint8).copy()
        row = np.zeros(len(TAGS), np.float32)
        spell_out(padded, len(padded), *spelling_tables, row)
        return row

    listed, english, dishes = common_words(), english_words(data), dish_words()
    words = {
        word: word_row(spelled(word), listed.get(word, []), english[word], word in dishes)
        for word in sorted({*listed, *english, *dishes})
    }
    for letter in map(chr, np.flatnonzero(scripts == CJK)):
        words[letter] = cjk_row(letter, spelled(letter))
    keys, row_of_key, rows = pack(ngrams, {word.encode(): row for word, row in words.items()})
    np.savez_compressed(
        evidence.TABLES_FILE,
        tags=TAGS,
        scripts=scripts,
        folded=folded,
        votes=votes,
        writes=writes,
        keys=keys,
        row_of_key=row_of_key,
        rows=rows,
    )
    print(f"{len(ngrams):,} n-grams and {len(words):,} words, in {len(rows):,} rows")


def ngram_rows(writes: Bools) -> dict[bytes, Floats]:
    """py3langid's n-grams that fit inside a lower-case word of a script that languages share."""
    model = LanguageIdentifier.from_model_file(MODEL_FILE)
    weights = np.full((len(model.nb_ptc), len(TAGS)), model.nb_ptc.min(), np.float32)
    for theirs, tag in enumerate(model.nb_classes):
        if tag in TAGS:  # Serbian and Uzbek have a class for each of their scripts
            ours = TAGS.index(tag)
            weights[:, ours] = np.maximum(weights[:, ours], model.nb_ptc[:, theirs])
    contested = writes[writes.sum(axis=1) > 1].any(axis=0)
    inside_a_word = re.compile(rb" ?[a-z\x80-\xff]+ ?")
    rows = {}
    for ngram, feature in features_of(model):
        row = weights[feature]
        if len(ngram) <= MAX_NGRAM and inside_a_word.fullmatch(ngram) and contested[row.argmax()]:
            rows[ngram] = np.round((row - row.max()) * 2) / 2  # finer steps only add bulk
    return rows


def features_of(model: LanguageIdentifier) -> Iterator[tuple[bytes, int]]:
    """Recover each feature's bytes: they are the shortest way to it through the automaton."""
    moves = np.asarray(model.tk_nextmove).reshape(-1, 256)
    paths, queue, seen = {0: b""}, [0], {-1}
    for state in queue:
        if (feature := model.tk_output[state]) not in seen:
            seen.add(feature)
            yield paths[state], feature
        for byte, following in enumerate(moves[model.tk_row[state]].tolist()):
            if following not in paths:
                paths[following] = paths[state] + bytes([byte])
                queue.append(following)


def word_row(spelled: Floats, listed_in: list[int], english_uses: int, is_dish: bool) -> Floats:
    """Correct what a word's spelling says by what is known of the word."""
    row = spelled.copy()
    if listed_in:
        row -= 2.5
        row[listed_in] = 0
        if is_dish or english_uses >= 5:  # a loan word, or part of names
            row[ENGLISH] = max(row[ENGLISH], -1.5 if is_dish else -2.5)
    elif is_dish and spelled[ENGLISH] < -1:  # "tacos" is written the same everywhere
        row *= 0.3
        row[ENGLISH] = 0
    elif english_uses > 1 or is_dish:
        row -= min(0.4 * np.log1p(english_uses), 2.0)
        row[ENGLISH] = 0
    else:
        row[ENGLISH] = max(row[ENGLISH], -2)
    # Every language quotes English titles and slang, so no English word rules one out.
    return np.maximum(row, -4) if row[ENGLISH] == 0 else row


def cjk_row(letter: str, spelled: Floats) -> Floats:
    """Kana is Japanese. A Han character that a national code lacks is rare in that language."""
    japanese = bool(letter.encode("shift_jis", "ignore"))
    chinese = any(letter.encode(code, "ignore") for code in ("gb2312", "big5"))
    if is_kana(letter):
        lean = 8.0
    elif japanese != chinese:
        lean = 5.0 if japanese else -5.0
    elif letter in CHINESE_GRAMMAR:
        lean = -2.5
    else:
        lean = float(np.clip(spelled[JAPANESE] - spelled[CHINESE], -0.25, 0.25))
    row = np.zeros(len(TAGS))
    row[CHINESE if lean > 0 else JAPANESE] = -abs(lean)
    return row


def common_words() -> dict[str, list[int]]:
    columns = defaultdict(list)
    for line in (HERE / "common_words.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            tag, _, words = line.partition(" ")
            for word in WORD.findall(words):
                columns[word].append(TAGS.index(tag))
    return columns


def english_words(data: Path) -> Counter[str]:
    """How many tips use each word."""
    uses = Counter({word: 2 for word in SentimentIntensityAnalyzer().lexicon if word.isalpha()})
    with gzip.open(data / "tips-foursquare-nyc.jsonl.gz") as lines:
        for line in lines:
            uses.update(set(re.findall(r"(?<!\\)\b[a-z]+\b", json.loads(line)["text"].lower())))
    return uses


def dish_words() -> set[str]:
    """The words of the English menu lexicon, and their plurals."""
    words = set()
    for path in (HERE.parent / "menu" / "lexicon").glob("*.txt"):
        for group in path.read_text(encoding="utf-8").split("\n["):
            _heading, _, entries = group.partition("\n")
            words.update(WORD.findall(entries.lower()))
    return words | {word + "s" for word in words if len(word) > 3}


def pack(ngrams: dict[bytes, Floats], words: dict[bytes, Floats]) -> tuple[Ints, Ints, np.ndarray]:
    """Each key, the number of its row, and the distinct rows. Row 0 stands for none."""
    steps = np.round(np.array([*ngrams.values(), *words.values()]) / STEP)
    rows, row_of = np.unique(steps.clip(-127, 0).astype(np.int8), axis=0, return_inverse=True)
    keys = [
        hash_of(np.frombuffer(text, np.uint8), 0, len(text), index >= len(ngrams))
        for index, text in enumerate([*ngrams, *words])
    ]
    return np.array(keys), row_of + 1, np.vstack([np.zeros_like(rows[:1]), rows])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
