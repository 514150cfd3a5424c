"""Phrases compared in a PNG or an SVG."""

import warnings
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names

from timely_tips.cli.output.labels import DAYS, MONTHS
from timely_tips.cli.output.terminal import note
from timely_tips.model.clock.buckets import HOURS, WEEKS

# Okabe and Ito's palette, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")
# Matplotlib ships the first. The others, where installed, supply the scripts that it lacks.
_FONTS = (
    "DejaVu Sans",
    "Noto Sans CJK JP",
    "Noto Sans Thai",
    "Noto Sans Devanagari",
    "Loma",
    "Arial Unicode MS",
)
_STYLE: dict[Any, Any] = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#888888",
    "axes.titlelocation": "left",
    "grid.color": "#e6e6e6",
    "svg.fonttype": "none",
    "svg.hashsalt": "timely-tips",  # the same model gives the same file
    "text.parse_math": False,  # "$5 or $6" is no formula
}
_LONGEST_LABEL = 40


class PlottedPhrase(NamedTuple):
    label: str
    week: Sequence[float]
    year: Sequence[float] = ()
    dashed: bool = False


def save_plot(path: Path, phrases: Sequence[PlottedPhrase], day: int | None) -> None:
    """One day if `day` is given. Otherwise the week, and the year if any phrase has a season."""
    fonts = [font for font in _FONTS if font in get_font_names()]
    image = BytesIO()
    with rc_context(_STYLE | {"font.family": fonts}), warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        _figure(phrases, day).savefig(
            image, format=path.suffix[1:].lower(), dpi=130, metadata={"Date": None}
        )
    path.write_bytes(image.getvalue())
    if path.suffix.lower() == ".png" and any("Glyph" in str(each.message) for each in seen):
        note("No installed font has some of these letters. Install the Noto fonts, or plot an SVG.")


def _figure(phrases: Sequence[PlottedPhrase], day: int | None) -> Figure:
    with_year = day is None and any(any(curves.year) for curves in phrases)
    size = (10 if day is None else 7.5, 6.4 if with_year else 4)
    figure = Figure(size, layout="constrained")
    week = figure.add_subplot(1 + with_year, 1, 1)
    hours = range(HOURS) if day is None else range(day * 24, day * 24 + 24)
    _draw(week, phrases, [curves.week for curves in phrases], hours)
    week.set_ylabel("Timeliness (log-ratio)")
    if day is None:
        _name_spans(week, [name[:3] for name in DAYS], HOURS)
    else:
        ticks = range(hours.start, hours.stop + 1, 3)
        week.set_xticks(ticks, [f"{tick - hours.start:02}:00" for tick in ticks])
        week.set_xlabel(f"{DAYS[day]} (hours {hours.start} to {hours.stop} of the week)")
    if with_year:
        year = figure.add_subplot(2, 1, 2)
        _draw(year, phrases, [curves.year for curves in phrases], range(WEEKS))
        year.set_ylabel("Seasonality (log-ratio)")
        _name_spans(year, MONTHS, WEEKS)
    labels = [_shortened(curves.label) for curves in phrases]
    lines = week.get_lines()[: len(phrases)]
    figure.legend(lines, labels, loc="outside upper center", ncols=3, frameon=False)
    return figure


def _draw(
    axes: Axes, phrases: Sequence[PlottedPhrase], scores: Sequence[Sequence[float]], buckets: range
) -> None:
    """A score stands in the middle of its bucket. Weeks and years are cycles, so the ends join."""
    shown = np.arange(buckets.start - 1, buckets.stop + 1)
    for number, (curves, values) in enumerate(zip(phrases, scores, strict=True)):
        if len(values):
            line = "--" if curves.dashed else ("-", ":", "-.")[number // len(_COLOURS) % 3]
            colour = _COLOURS[number % len(_COLOURS)]
            axes.plot(shown + 0.5, np.take(values, shown, mode="wrap"), line, color=colour, lw=2)
    axes.axhline(0, color="#888888", lw=0.8, zorder=1.8)
    axes.set_xlim(buckets.start, buckets.stop)
    axes.grid()


def _name_spans(axes: Axes, names: Sequence[str], buckets: int) -> None:
    edges = np.linspace(0, buckets, len(names) + 1)
    axes.set_xticks(edges, [""] * len(edges))
    axes.set_xticks((edges[:-1] + edges[1:]) / 2, names, minor=True)
    axes.tick_params(which="minor", length=0)


def _shortened(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1] + "…"
