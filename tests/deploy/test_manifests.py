"""What can be checked of the image, the compose file and the manifests with no engine."""

import re
import tomllib
from pathlib import Path

import kubernetes_validate
import pytest
import yaml

from timely_tips.cli.commands.worker import worker
from timely_tips.streams.kafka.topics import ROLES

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
DOCKERFILE = (DEPLOY / "Dockerfile").read_text()
SERVICES = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]
KUSTOMIZATION = yaml.safe_load((DEPLOY / "kubernetes/kustomization.yaml").read_text())
RESOURCES = [
    resource
    for name in KUSTOMIZATION["resources"]
    for resource in yaml.safe_load_all((DEPLOY / "kubernetes" / name).read_text())
]
WORKLOADS = [resource["spec"] for resource in RESOURCES if "template" in resource["spec"]]
PORT = int(re.search(r"TIMELY_TIPS_HTTP_PORT=(\d+)", DOCKERFILE)[1])


def roles_of(arguments):
    assert arguments[0] == "worker"
    return worker.make_context("worker", [*arguments[1:], "--data", "unused"]).params["roles"]


def test_every_variable_is_one_that_a_worker_reads():
    files = [path for path in DEPLOY.rglob("*") if path.is_file()]
    used = {name for path in files for name in re.findall(r"TIMELY_TIPS_\w+", path.read_text())}
    assert used and used <= {option.envvar for option in worker.params}


def test_the_build_sees_every_package():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    needed = {*project["tool"]["setuptools"]["package-dir"].values(), project["project"]["readme"]}
    assert {f"!{name}" for name in needed} <= set((ROOT / ".dockerignore").read_text().split())


def test_compose_runs_and_scrapes_every_role_on_loopback():
    workers = {name: each for name, each in SERVICES.items() if "build" in each}
    assert sorted(role for each in workers.values() for role in roles_of(each["command"])) == [
        *ROLES
    ]
    (job,) = yaml.safe_load((DEPLOY / "prometheus/prometheus.yml").read_text())["scrape_configs"]
    assert job["static_configs"] == [{"targets": [f"{name}:{PORT}" for name in workers]}]
    for service in SERVICES.values():
        assert all(port.startswith("127.0.0.1:") for port in service.get("ports", ()))
        sources = (volume.partition(":")[0] for volume in service["volumes"])
        assert all((DEPLOY / source).is_dir() for source in sources if source.startswith("."))


@pytest.mark.parametrize("resource", RESOURCES, ids=lambda each: each["kind"])
def test_a_resource_fits_the_kubernetes_schema(resource):
    assert kubernetes_validate.validate(resource, kubernetes_validate.latest_version(), strict=True)


def test_each_role_has_pods_that_suit_the_image():
    roles = []
    for workload in WORKLOADS:
        pod, labels = workload["template"]["spec"], workload["template"]["metadata"]["labels"]
        (container,) = pod["containers"]
        roles += roles_of(container["args"])
        assert workload["selector"]["matchLabels"] == labels
        assert labels["app.kubernetes.io/component"] == roles[-1]
        assert f"USER {pod['securityContext']['runAsUser']}:" in DOCKERFILE
        assert container["ports"] == [{"name": "http", "containerPort": PORT}]
        claims = [claim["metadata"] for claim in workload.get("volumeClaimTemplates", ())]
        volumes = {volume["name"] for volume in pod["volumes"] + claims}
        assert volumes == {mount["name"] for mount in container["volumeMounts"]}
    assert sorted(roles) == [*ROLES]
