import json
import os
import signal
import subprocess

from support.kafka import eventually, flags_of
from support.workers import COMMAND
from timely_tips.streams.kafka.connect import open_admin


def start_demo(folder, *flags):
    environment = os.environ | {"TMPDIR": str(folder)}
    return subprocess.Popen(
        [*COMMAND, "demo", *flags], env=environment, stdout=subprocess.PIPE, text=True
    )


def processes_under(folder):
    listed = subprocess.run(["ps", "-eww", "-o", "args"], capture_output=True, text=True).stdout
    return [line for line in listed.splitlines() if f"--data={folder}" in line]


def test_each_time_gets_its_own_best_tip(tmp_path):
    with start_demo(tmp_path, "--json") as demo:
        shown = json.load(demo.stdout)
    best = {name: shown["tips"][reply["tips"][0]["id"]] for name, reply in shown["replies"].items()}
    expected = ["pancakes", "short ribs", "disco fries", "lemonade", "pumpkin pie"]
    assert all(dish in tip for dish, tip in zip(expected, best.values(), strict=True)), best
    assert shown["replies"]["July"]["model"]["shouts"] == 40_000
    morning, evening = (
        {venue["id"]: venue for venue in reply["venues"]} for reply in shown["searches"].values()
    )
    assert (morning["steakhouse"]["open"], evening["steakhouse"]["open"]) == (False, True)
    assert morning["diner"]["tips"][0]["id"] != evening["diner"]["tips"][0]["id"]
    assert not processes_under(tmp_path) and not list(tmp_path.glob("timely-tips-*"))


def test_an_interrupted_demo_leaves_nothing_on_a_real_cluster(cluster, tmp_path):
    def ours():
        return [name for name in admin.list_topics() if name.startswith(cluster.topics.prefix)]

    with open_admin(cluster.connection) as admin, start_demo(tmp_path, *flags_of(cluster)) as demo:
        try:
            eventually(lambda: processes_under(tmp_path))
            assert ours() and all(".demo-" in name for name in ours())
        finally:
            demo.send_signal(signal.SIGINT)
        assert demo.wait(60) != 0
        eventually(lambda: not ours())
    assert not processes_under(tmp_path) and not list(tmp_path.glob("timely-tips-*"))
