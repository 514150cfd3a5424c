"""Find Java, and fetch Kafka's jars once with Maven."""

import hashlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from timely_tips.model.errors import TimelyTipsError

_POM = Path(__file__).with_name("pom.xml")
_COPY_DEPENDENCIES = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"


def jars_folder() -> Path:
    """Where the jars are cached. The folder exists only when it is complete."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return cache / "timely-tips" / f"kafka-{hashlib.sha256(_POM.read_bytes()).hexdigest()[:12]}"


def missing_tool() -> str | None:
    """What to install before a broker can run here, if anything."""
    if not shutil.which("java"):
        return (
            "Apache Kafka needs Java 17 or later: `apt install default-jre-headless` "
            "or `brew install openjdk`"
        )
    if not jars_folder().exists() and not shutil.which("mvn"):
        return "fetching Apache Kafka needs Maven: `apt install maven` or `brew install maven`"
    return None


def fetch_jars() -> Path:
    if advice := missing_tool():
        raise TimelyTipsError(advice)
    folder = jars_folder()
    if folder.exists():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        shutil.copy(_POM, scratch)  # Maven writes beside the pom, and the package may be read-only
        fetched = Path(scratch, "jars")
        maven = subprocess.run(
            ["mvn", "--batch-mode", "--quiet", _COPY_DEPENDENCIES, f"-DoutputDirectory={fetched}"],
            cwd=scratch,
            capture_output=True,
            text=True,
        )
        if maven.returncode:
            output = (maven.stdout + maven.stderr).strip()
            raise TimelyTipsError(f"Maven could not fetch Apache Kafka:\n{output[:1500]}")
        try:
            fetched.rename(folder)
        except OSError:
            if not folder.exists():  # otherwise another process finished first
                raise
    return folder
