"""The default method's constants. tools/estimation/measure.py shows what varying one does."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parameters:
    # Voices. Chosen: a campaign of this many accounts must change no verdict.
    campaign: int = 10
    # Derived: a hundred people occupy 51 of the 64 folds, and hardly ever fewer than 44. The
    # guard against campaigns sets in between these numbers of folds.
    crowd: tuple[int, int] = (36, 44)
    loudest: float = 2.0  # chosen: times a busy fold's mentions, which chance seldom reaches
    unsupported: float = 1.3  # derived: its log is about half of the lowest threshold for timely

    # The baseline. Fitted (tools/estimation/measure.py, three streams; 500 did a little worse).
    common_words: int = 1000
    atypical: float = 0.1  # chosen: squared Hellinger distance; a word of one meal has 0.5
    thin_week: float = 0.25  # chosen: of a typical week's shouts; misdated shouts make thin weeks
    recent_years: int = 2  # chosen: calendar years, so that there is always one whole year
    most_years: int = 16  # chosen: bounds the time that a phrase takes

    # Shapes. Chosen: the words that their sizes are fitted to, and the first guess's worth.
    sampled_words: int = 2000
    built_in_words: float = 30.0
    lowest_score: float = -3.0  # chosen: one mention in twenty takes no notice of the time

    # Tests, as normal deviates. Derived: two tests at 3 pass 3 patternless words in 1,000.
    beyond_chance: float = 3.0
    own_curve: float = 3.5  # stricter, since a phrase is tested in many areas
    # Chosen: a season is sought from the first, and a faint one is worth its time from the second.
    yearly_mentions: tuple[int, int] = (10, 30)
    least_local_mentions: int = 20  # derived: fewer hardly ever pass that test

    # The menu. Fitted (tools/estimation/measure.py, four streams): how much the share of its
    # curve that a stream shows differs from phrase to phrase.
    faintness_spread: float = 0.3
    # Chosen: a phrase refutes its menu if it surely shows under the first share, and not at
    # all if it may show the second.
    refuted: tuple[float, float] = (0.03, 0.12)
    # Chosen: the precision of the stream's own share, which some 10 and 30 listed words give.
    faintness_known: tuple[float, float] = (80, 200)

    # Fitted (tools/estimation/measure.py, four streams): how far a tip's terms repeat one another.
    overlap: float = 0.4
    # Chosen: how far a learned score must go to count in a verdict: by itself, and against a menu.
    leeway: tuple[float, float] = (0.15, 0.6)
