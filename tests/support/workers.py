"""Real workers, as processes."""

import json
import os
import re
import signal
import subprocess
import sys
import urllib.error
import urllib.request
from contextlib import closing, suppress
from pathlib import Path

from click.testing import CliRunner
from prometheus_client.parser import text_string_to_metric_families

from support.kafka import eventually, flags_of
from timely_tips.agents.model_topic.feed import ModelFeed
from timely_tips.cli.main import main
from timely_tips.streams.broker.local import free_port

COMMAND = (sys.executable, "-m", "timely_tips.cli")


def run(*arguments):
    """The standard output of a command that must succeed."""
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def run_json(*arguments):
    return json.loads(run(*arguments, "--json"))


def failure_of(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code != 0, result.output
    return result.stderr


def await_shouts(cluster, number, seconds=90):
    """The first commit with that many shouts. One with more is a failure."""

    def reached():
        commit = feed.last_commit()
        return commit if commit and commit.summary.shouts >= number else None

    with closing(ModelFeed(cluster)) as feed:
        commit = eventually(reached, seconds)
    assert commit.summary.shouts == number
    return commit


class Worker:
    def __init__(self, cluster, folder, *flags, refresh_seconds=0.3, command=COMMAND, env=None):
        self.cluster, self.folder, self.port = cluster, folder, free_port()
        self.log_file = folder.with_name(folder.name + ".log")
        self.arguments = [*command, "worker", *flags_of(cluster), "--data", folder, *flags]
        self.arguments += ["--http-port", self.port, "--refresh-seconds", refresh_seconds]
        self.process, self._env = None, os.environ | (env or {})

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
        if os.environ.get("PYTEST_CURRENT_TEST"):
            print(self.log(), file=sys.stderr)  # shown if the test fails

    def start(self, *flags):
        with self.log_file.open("ab") as log:
            arguments = list(map(str, [*self.arguments, *flags]))
            self.process = subprocess.Popen(
                arguments, stderr=log, env=self._env, start_new_session=True
            )
        return self

    def signal_all(self, number):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def kill(self):
        self.signal_all(signal.SIGKILL)
        self.process.wait()

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)

    def log(self):
        return self.log_file.read_text()

    def pid_of(self, role):
        return int(re.findall(rf"Started the {role} role, process (\d+)", self.log())[-1])

    def peak_megabytes(self, role):
        status = Path(f"/proc/{self.pid_of(role)}/status").read_text()
        return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) // 1024

    def http(self, path, body=None):
        """The status and the body; status 0 if nothing listens."""
        try:
            with urllib.request.urlopen(f"http://127.0.0.1:{self.port}{path}", body, 60) as reply:
                return reply.status, reply.read()
        except urllib.error.HTTPError as error:
            return error.code, error.read()
        except OSError:
            return 0, b""

    def ready(self):
        eventually(lambda: self.process.poll() is not None or self.http("/readyz")[0] == 200, 300)
        assert self.process.poll() is None, self.log()
        return self

    def metric(self, name, **labels):
        families = text_string_to_metric_families(self.http("/metrics")[1].decode())
        return sum(
            sample.value
            for family in families
            for sample in family.samples
            if sample.name == f"timely_tips_{name}" and labels.items() <= sample.labels.items()
        )
