"""The alert rules and the dashboard, against a real Prometheus that scrapes a real worker."""

import json
import re
import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode

import pytest
import yaml

from support.asking import ask, request_of
from support.explorer import fetch
from support.kafka import eventually, produce, skip_unless_installed
from support.workers import Worker
from timely_tips.streams.broker.local import free_port

DEPLOY = Path(__file__).parents[2] / "deploy"
PROMETHEUS = DEPLOY / "prometheus"
RULES = yaml.safe_load((PROMETHEUS / "alerts.yml").read_text())["groups"][0]["rules"]
SELECTOR = re.compile(r"\b(?:timely_tips_\w+|up\b)(?:\{[^}]*\})?")
SHOUTS = [
    b'{"text": "pancakes", "created_at": "2026-03-06T08:12:00-05:00", "lang": "en"}',
    b'{"text": "no hour", "created_at": "2026-03-06", "lang": "en"}',
    b'{"createdAt": 1772802720, "timeZoneOffset": -300}',  # a check-in with no shout is skipped
    b"not JSON",
]


@pytest.fixture(autouse=True)
def installed():
    skip_unless_installed(None if shutil.which("promtool") else "prometheus is not installed")


def dashboard_queries():
    panels = json.loads((DEPLOY / "grafana/dashboards/timely-tips.json").read_text())["panels"]
    return [
        target["expr"].replace("$job", "timely-tips").replace("$__rate_interval", "5m")
        for panel in panels
        for target in panel.get("targets", ())
    ]


@contextmanager
def prometheus_scraping(worker, folder):
    """The shipped configuration with another target and a quicker beat. Gives `ask(path)`."""
    config = yaml.safe_load((PROMETHEUS / "prometheus.yml").read_text())
    config["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
    config["rule_files"] = [str(PROMETHEUS / name) for name in config["rule_files"]]
    config["scrape_configs"][0]["static_configs"] = [{"targets": [f"127.0.0.1:{worker.port}"]}]
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    address = f"127.0.0.1:{free_port()}"

    def api(path, **query):
        status, _, body = fetch(f"http://{address}/api/v1/{path}?{urlencode(query)}")
        assert status == 200, (query, body)
        return json.loads(body)["data"]

    def is_ready():
        with suppress(OSError):
            return fetch(f"http://{address}/-/ready")[0] == 200

    flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=tsdb", "--log.level=warn"]
    with subprocess.Popen(
        ["prometheus", *flags, f"--web.listen-address={address}"], cwd=folder
    ) as it:
        try:
            eventually(is_ready)
            yield api
        finally:
            it.kill()


def test_promtool_passes_the_configuration_and_the_rules_tests():
    for arguments in (["check", "config", "prometheus.yml"], ["test", "rules", "alerts_test.yml"]):
        subprocess.run(["promtool", *arguments], cwd=PROMETHEUS, check=True)


def test_every_alert_is_tested_and_says_what_to_do():
    tests = yaml.safe_load((PROMETHEUS / "alerts_test.yml").read_text())["tests"]
    fired = {
        case["alertname"]
        for test in tests
        for case in test["alert_rule_test"]
        if "exp_alerts" in case
    }
    assert fired == {rule["alert"] for rule in RULES if rule["annotations"]["action"]}


def test_every_query_finds_its_series_on_a_live_worker(cluster, tmp_path):
    def traffic():
        produce(cluster, cluster.topics.shouts, SHOUTS)
        ask(cluster, request_of("Try the pancakes", "Order the steak", limit=1))
        ask(cluster, request_of("Too late", timeout_ms=0))

    def finds(query):
        return any(each["value"][1] != "NaN" for each in api("query", query=query)["result"])

    def all_found():
        traffic()
        wanted[:] = [query for query in wanted if not finds(query)]
        return not wanted

    def raised():
        traffic()
        return {rule["alert"] for rule in RULES if finds(rule["expr"])}

    # A quiet alert finds nothing, so it is the series that it reads that must be there.
    wanted = dashboard_queries() + [s for rule in RULES for s in SELECTOR.findall(rule["expr"])]
    with (
        Worker(cluster, tmp_path / "worker") as worker,
        prometheus_scraping(worker, tmp_path) as api,
    ):
        worker.ready()
        with suppress(AssertionError):
            eventually(all_found)
        assert not wanted

        eventually(lambda: {"TimelyTipsShoutsRejected", "TimelyTipsRequestsFailing"} <= raised())
        assert not raised() & {"TimelyTipsRoleMissing", "TimelyTipsModelStale", "TimelyTipsNoModel"}
        assert [rule["health"] for rule in api("rules")["groups"][0]["rules"]] == ["ok"] * len(
            RULES
        )

        exposition = worker.http("/metrics")[1]
    subprocess.run(["promtool", "check", "metrics"], input=exposition, check=True)
