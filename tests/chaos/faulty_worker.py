"""`timely-tips worker`, with traps at the steps where a crash does most harm.

    faulty_worker.py TRAPS SESSION_SECONDS worker ...

A file in the folder TRAPS sets the trap of that name, for the first process to reach it.
Takeovers and restarts come sooner than in production, or a run would mostly be spent waiting.
"""

import os
import signal
import sys
from pathlib import Path


def springs(trap):
    try:
        (Path(os.environ["TRAPS"]) / trap).unlink()
    except FileNotFoundError:
        return False
    return True


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def shorten_sessions():
    from timely_tips.agents.runtime import role

    role.SESSION_SECONDS = float(os.environ["SESSION_SECONDS"])


def shorten_history():
    """So that the second worker refits and hurries, where the first takes snapshots."""
    from timely_tips.state.models import schedule

    if os.environ["FOLDER"].endswith("two"):
        schedule._LONG_HISTORY = 1000


def lay_traps():
    from timely_tips.agents.count import Count
    from timely_tips.agents.model_topic.publisher import ModelPublisher
    from timely_tips.state import rocks
    from timely_tips.state.models.log import COMMIT_KEY
    from timely_tips.state.segments.builder import SegmentBuilder
    from timely_tips.state.segments.records import SEGMENT_PREFIX

    send, publish, write, tidy = (
        Count._send,
        ModelPublisher._write,
        rocks.write,
        SegmentBuilder.tidy,
    )

    class MergeStep(list):
        pass

    def marked_tidy(self):
        return map(MergeStep, tidy(self))

    async def trapped_send(self, topic, partition, records):
        if not (records and records[0][0].startswith(SEGMENT_PREFIX)):
            return await send(self, topic, partition, records)
        step = "seal"
        if isinstance(records, MergeStep):
            step = "merge" if records[0][1] else "delete"
        if springs(f"freeze before {step}"):
            os.killpg(0, signal.SIGSTOP)
        if springs(f"die during {step}"):
            await send(self, topic, partition, records[: len(records) // 2])
            die()
        offsets = await send(self, topic, partition, records)
        chains = {
            f" {self.topics.shouts}@": "die after sealing shouts",
            f" retract:{self.topics.shouts}@": "die between chains",
        }
        traps = [f"die after {step}"]
        if step == "seal":
            traps += [trap for source, trap in chains.items() if source.encode() in records[0][0]]
        if any(map(springs, traps)):
            die()
        return offsets

    def trapped_publish(self, records):
        if records and records[0][0] == COMMIT_KEY:
            if springs("freeze before commit"):
                os.killpg(0, signal.SIGSTOP)
            if springs("die before commit"):
                die()
        publish(self, records)

    def trapped_write(db, records, **options):
        records = list(records)
        write(db, records, **options)
        if records and records[0][0].startswith(b"page") and springs("die among pages"):
            die()

    Count._send, ModelPublisher._write = trapped_send, trapped_publish
    rocks.write, SegmentBuilder.tidy = trapped_write, marked_tidy

    if (Path(os.environ["TRAPS"]) / "unprotected").exists():
        resume_at_the_group_offset(Count)


def resume_at_the_group_offset(count):
    """Do as a stock consumer does, to show that the harness notices."""
    resume, commit, counted = count.resume, count.commit, {}

    async def naive_resume(self, partitions):
        counted.update(positions := await resume(self, partitions))
        return positions | {tp: await self.app.consumer.committed(tp) or 0 for tp in partitions}

    def naive_commit(self, offsets):
        """A stock consumer does not know where its counts end, only what it has since stored."""
        commit(self, {tp: at for tp, at in offsets.items() if at > counted.get(tp, at)})

    async def no_check(*_):
        pass

    count.resume, count.commit = naive_resume, naive_commit
    count._check_nothing_is_missing = no_check


if __name__ == "__mp_main__":  # a role's process
    shorten_sessions()
    shorten_history()
    lay_traps()
elif __name__ == "__main__":
    from timely_tips.agents.runtime import supervisor
    from timely_tips.cli.main import main

    supervisor._LONGEST_PAUSE_SECONDS = 0.5
    os.environ.update(TRAPS=sys.argv.pop(1), SESSION_SECONDS=sys.argv.pop(1))
    os.environ["FOLDER"] = sys.argv[sys.argv.index("--data") + 1]
    main()
