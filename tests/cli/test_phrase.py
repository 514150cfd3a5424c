import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from matplotlib.figure import Figure

from support.burritos import learned
from support.workers import failure_of, run, run_json

FRIDAY_8, FRIDAY_13 = 104, 109
EARLY_JULY, EARLY_NOVEMBER = 24, 40


@pytest.fixture
def data(tmp_path_factory):
    return "--data", learned(tmp_path_factory)


@pytest.fixture
def figures(monkeypatch):
    """The figures that have been saved."""
    saved, save = [], Figure.savefig
    monkeypatch.setattr(Figure, "savefig", lambda *a, **k: (saved.append(a[0]), save(*a, **k)))
    return saved


def test_counts_are_raw_and_scores_leave_compounds_out(data):
    plain, compound = map(
        json.loads, run("phrase", "Burrito", "breakfast burrito", *data, "--json").splitlines()
    )
    assert (plain["phrase"], plain["mentions"], compound["mentions"]) == ("burrito", 1280, 480)
    assert sum(plain["by_hour"]) == sum(plain["by_week"]) == 1280
    assert [len(plain[curve]) for curve in ("timeliness", "seasonality")] == [168, 48]
    assert plain["timeliness"][FRIDAY_8] < 0 < plain["timeliness"][FRIDAY_13]
    assert compound["timeliness"][FRIDAY_13] < 0 < compound["timeliness"][FRIDAY_8]


@pytest.mark.parametrize(
    ("place", "peak"),
    [
        (["--country", "us"], EARLY_JULY),
        (["--venue-timezone", "Europe/London"], EARLY_NOVEMBER),
        (["--lat", "51.5", "--lon", "-0.1"], EARLY_NOVEMBER),
    ],
)
def test_the_place_chooses_the_year(data, place, peak):
    year = run_json("phrase", "fireworks", *place, *data)["seasonality"]
    assert year.index(max(year)) == peak


def test_the_drawing_puts_each_score_under_its_hour_and_month(data):
    lines = run("phrase", "breakfast burrito", "fireworks", "--country", "US", *data).splitlines()
    hours, friday, months, year = (
        next(line for line in lines[::order] if mark in line[:12])
        for mark, order in (("  0  ", 1), ("Fri ", 1), (" Jan", -1), ("score ", -1))
    )
    assert friday[hours.index("9")] in "▓█"
    assert friday[hours.index("21")] == "."
    assert year.index("█") == months.index("Jul")


def test_an_unknown_phrase_says_so_and_cannot_drive_the_terminal(data):
    drawn = run("phrase", "xyzzy\x1b]0;title\x07\u202eplugh", *data)
    assert "0 mentions, no scores" in drawn
    assert not set(drawn) & set("\x1b\x07\u202e")


def test_the_burrito_figure(data, tmp_path, figures):
    image = tmp_path / "burrito.PNG"
    flags = ["--raw", "burrito", "--day", "Friday", "--plot", image]
    run("phrase", "burrito", "breakfast burrito", *flags, *data)
    assert image.read_bytes().startswith(b"\x89PNG")
    (axes,) = figures[0].axes
    assert axes.get_xlim() == (96, 120)
    plain, compound, raw = (dict(line.get_xydata())[FRIDAY_8 + 0.5] for line in axes.lines[:3])
    assert plain < 0 < raw < compound


def test_an_svg_has_the_year_too_and_keeps_text_as_text(data, tmp_path):
    run("phrase", "fireworks", "a < b $x^$ y", "--plot", tmp_path / "plot.svg", *data)
    texts = set(ElementTree.parse(tmp_path / "plot.svg").getroot().itertext())
    assert {"fireworks", "a < b $x^$ y", "Sun", "Jul"} <= texts


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--plot", "plot.gif"], ".png or .svg"),
        (["--plot", "no/such/folder.png"], "No such file"),
        (["--plot", "plot.png", "--day", "someday"], "mon, tue"),
        (["--plot", "plot.png", "--raw", "xyzzy"], "no hourly counts"),
        (["--plot", "plot.png", *"x" * 24], "at most 24"),
        (["--day", "fri"], "need --plot"),
        (["--country", "Narnia"], "country code"),
        (["--venue-timezone", "Mars/Olympus"], "Mars/Olympus"),
        (["--lat", "3"], "--lon"),
        (["?!"], "no words"),
    ],
)
def test_mistakes_are_named(data, arguments, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cause in failure_of("phrase", "burrito", *arguments, *data)
    assert not list(tmp_path.iterdir())


def test_matplotlib_is_loaded_for_plots_only():
    code = "import sys, timely_tips.cli.commands.phrase; sys.exit('matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
