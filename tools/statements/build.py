"""Build model/statements/words/cldr.txt from Unicode's CLDR, by way of babel.

python tools/statements/build.py
"""

from collections.abc import Iterator

from babel import Locale

from timely_tips.model.statements.time_words import CLDR_FILE

TAGS = "ar cs de el en es fr hi id it ja ko nl pl pt ru sv th tl tr uk vi zh"
HEADER = """\
# Built by tools/statements/build.py: do not edit. To correct a word, list it in another file.
# From the Unicode Common Locale Data Repository: see ../UNICODE_LICENSE.txt.
"""
# CLDR numbers the periods that a language has within each of these: morning1, morning2.
PARTS = ("morning", "afternoon", "evening", "night")


def lines_of(locale: Locale) -> Iterator[tuple[str, set[str]]]:
    if "H" in locale.time_formats["short"].pattern:
        yield "clock", {"h23"}
    for day in range(7):
        names = {
            width: {locale.days[use][width][day] for use in ("format", "stand-alone")}
            for width in ("wide", "abbreviated", "short")
        }
        short = (names["abbreviated"] | names["short"]) - names["wide"]
        yield f"days={day}", names["wide"]
        yield f"day_letter={day}", short | {name.rstrip(".") for name in short}
    yield "hour=0", period_names(locale, "midnight")
    yield "hour=12", period_names(locale, "noon")
    for part in PARTS:
        yield f"part={part}", period_names(locale, f"{part}1") | period_names(locale, f"{part}2")
    for half in ("am", "pm"):
        yield f"part={half}", {name for name in period_names(locale, half) if not name.isascii()}


def period_names(locale: Locale, period: str) -> set[str]:
    uses = (locale.day_periods[use]["wide"] for use in ("format", "stand-alone"))
    return {names[period] for names in uses if period in names}


def section(tag: str) -> str:
    lines, listed = [f"\n[{tag}]\n"], set()
    for heading, names in lines_of(Locale.parse("fil" if tag == "tl" else tag)):
        # A word that names two periods keeps the first.
        if new := sorted({name.lower() for name in names} - listed):
            lines.append(f"{heading}: {', '.join(new)}\n")
            listed.update(new)
    return "".join(lines)


if __name__ == "__main__":
    CLDR_FILE.write_text(HEADER + "".join(map(section, TAGS.split())), encoding="utf-8")
