from timely_tips.agents.runtime import heartbeats


def test_a_role_that_keeps_restarting_is_unhealthy_although_each_life_makes_progress(monkeypatch):
    now = [1000.0]
    monkeypatch.setattr(heartbeats, "monotonic", lambda: now[0])
    health = heartbeats.Heartbeats(["count", "score"])

    def stalled_after(seconds, fails):
        now[0] += seconds
        health.beat("count"), health.beat("score")
        if fails:
            health.note_failure("count")
        return health.stalled()

    assert [stalled_after(20, fails=True) for _ in range(3)] == [[], [], ["count"]]
    assert stalled_after(300, fails=False) == []
