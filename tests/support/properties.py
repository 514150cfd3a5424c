"""Property tests that give the same examples on every run."""

from hypothesis import HealthCheck, settings


def seeded(examples=100):
    return settings(
        max_examples=examples,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
