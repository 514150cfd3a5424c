import json
import re
import zipfile

from support.asking import ask, request_of
from support.kafka import flags_of, fresh_cluster, produce
from support.recount import recount, simple_shouts
from support.workers import Worker, await_shouts, failure_of, run, run_json
from timely_tips.state.segments.records import decode_chunk

SHOUTS = simple_shouts(900)


def learned_backup(tmp_path, shouts):
    (tmp_path / "history.jsonl").write_bytes(b"\n".join(shouts))
    run("learn", tmp_path / "history.jsonl", "--data", tmp_path / "learned")
    run("backup", tmp_path / "history.zip", "--data", tmp_path / "learned")
    return tmp_path / "history.zip"


def test_history_seeds_a_live_cluster_once_and_outlives_it(cluster, tmp_path):
    history = learned_backup(tmp_path, SHOUTS[:500])
    with Worker(cluster, tmp_path / "worker", "--roles", "count,refresh") as worker:
        produce(worker.ready().cluster, cluster.topics.shouts, SHOUTS[500:700])
        added = [run_json("restore", history, *flags_of(cluster))["shouts"] for _ in range(2)]
        assert added == [500, 0]
        await_shouts(cluster, 700)
        assert run_json("backup", tmp_path / "all.zip", *flags_of(cluster))["shouts"] == 700
        run("restore", tmp_path / "all.zip", *flags_of(cluster))
        produce(cluster, cluster.topics.shouts, SHOUTS[700:])
        await_shouts(cluster, 900)
        run("backup", tmp_path / "later.zip", *flags_of(cluster))

    for backup, added in (("all.zip", 700), ("later.zip", 200), ("all.zip", 0)):
        restored = run_json("restore", tmp_path / backup, "--data", tmp_path / "copy")
        assert restored["shouts"] == added
    found = run_json("phrase", "karan", "--data", tmp_path / "copy")
    assert found["by_hour"] == [recount(SHOUTS)["karan"]["hour", hour] for hour in range(168)]


def test_a_restored_folder_still_knows_its_files(tmp_path):
    run("restore", learned_backup(tmp_path, SHOUTS), "--data", tmp_path / "copy")
    again = run_json("learn", tmp_path / "history.jsonl", "--data", tmp_path / "copy")
    assert (again["shouts"], again["total_shouts"]) == (0, 900)


def test_a_damaged_backup_is_refused_whole(tmp_path):
    backup = learned_backup(tmp_path, SHOUTS)
    content = backup.read_bytes()
    for damaged in (content[: len(content) // 2], content[:500] + b"junk" + content[504:]):
        backup.write_bytes(damaged)
        assert "not a whole" in failure_of("restore", backup, "--data", tmp_path / "copy")
        assert not (tmp_path / "copy").exists()


def test_a_rebuild_under_a_new_prefix_leaves_the_old_deployment_serving(cluster, tmp_path):
    rebuilt = fresh_cluster(cluster.connection.brokers)
    with Worker(cluster, tmp_path / "old") as old:
        produce(old.ready().cluster, cluster.topics.shouts, SHOUTS[:500])
        with Worker(rebuilt, tmp_path / "new", "--shouts-topic", cluster.topics.shouts):
            assert ask(cluster, request_of("tea"))["tips"]
            produce(cluster, cluster.topics.shouts, SHOUTS[500:])
            assert await_shouts(rebuilt, 900).ends == await_shouts(cluster, 900).ends
            assert (
                ask(rebuilt, request_of("tea"))["tips"] == ask(cluster, request_of("tea"))["tips"]
            )


def test_an_older_backup_takes_nothing_from_its_own_folder(tmp_path):
    older = learned_backup(tmp_path, SHOUTS[:100]).rename(tmp_path / "older.zip")
    learned_backup(tmp_path, SHOUTS)
    run("restore", older, "--data", tmp_path / "learned")
    again = run_json("learn", tmp_path / "history.jsonl", "--data", tmp_path / "learned")
    assert (again["shouts"], again["total_shouts"]) == (0, 900)


def test_two_windows_of_one_file_learned_apart_add_up(tmp_path):
    (tmp_path / "history.jsonl").write_bytes(b"\n".join(SHOUTS))
    for flag in ("--since", "--until"):
        folder = tmp_path / flag.strip("-")
        run("learn", tmp_path / "history.jsonl", "--data", folder, flag, "2024-01-01")
        run("backup", tmp_path / "window.zip", "--data", folder)
        run("restore", tmp_path / "window.zip", "--data", tmp_path / "both")
    assert run_json("status", "--data", tmp_path / "both")["shouts"] == 900


def test_retractions_are_restored_and_their_words_are_in_no_later_backup(tmp_path):
    def spellings_in(backup):
        with zipfile.ZipFile(backup) as archive:
            chunks = [name for name in archive.namelist() if re.fullmatch(r"segment.*%20\d+", name)]
            return {
                word for name in chunks for word in decode_chunk(archive.read(name)).spellings()
            }

    regretted = [json.dumps(json.loads(shout) | {"text": "zebulon"}) for shout in SHOUTS[:20]]
    (tmp_path / "regretted.jsonl").write_text("\n".join(regretted))
    run("learn", tmp_path / "regretted.jsonl", "--data", tmp_path / "learned")
    before = learned_backup(tmp_path, SHOUTS).rename(tmp_path / "before.zip")
    run("retract", tmp_path / "regretted.jsonl", "--data", tmp_path / "learned")
    assert (
        run_json("backup", tmp_path / "after.zip", "--data", tmp_path / "learned")["shouts"] == 900
    )
    assert spellings_in(before) - spellings_in(tmp_path / "after.zip") == {"zebulon"}

    copy = "--data", tmp_path / "copy"
    restored = [
        run_json("restore", each, *copy) for each in (before, tmp_path / "after.zip", before)
    ]
    assert [(each["shouts"], each["retracted"]) for each in restored] == [(920, 0), (0, 20), (0, 0)]
    assert run_json("status", *copy)["shouts"] == 900
