"""The built wheel works outside the checkout, with no constraints file."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from support.kafka import eventually, require_kafka
from timely_tips.streams.broker.local import free_port

ROOT = Path(__file__).parents[1]


def test_demo_and_broker_run_from_a_wheel(tmp_path):
    def run(*arguments):
        return subprocess.check_output(arguments, cwd=tmp_path, env=environment, text=True)

    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    leave_out = shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__")
    shutil.copytree(ROOT, tmp_path / "source", ignore=leave_out)
    run(sys.executable, "-m", "build", "--wheel", "--outdir", "dist", "source")
    shutil.rmtree(tmp_path / "source")
    run(sys.executable, "-m", "venv", "venv")
    run("venv/bin/pip", "install", "--quiet", *tmp_path.glob("dist/*.whl"))
    command = tmp_path / "venv/bin/timely-tips"

    assert "pancakes" in run(command, "demo").lower()

    require_kafka()
    port = free_port()
    arguments = [command, "broker", "--data", "kafka", "--port", str(port)]
    with subprocess.Popen(arguments, cwd=tmp_path, env=environment) as broker:
        try:
            (tmp_path / "one.jsonl").write_text('{"text": "tea", "created_at": "2026-03-06"}\n')
            publish = [command, "publish", "one.jsonl", "--broker", f"127.0.0.1:{port}"]
            eventually(lambda: subprocess.run(publish, cwd=tmp_path).returncode == 0, 120)
        finally:
            broker.terminate()
