"""The process of one role. It ends at its first failure, and the supervisor starts another."""

import asyncio
import gc
import logging
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from socket import socket
from threading import Thread
from typing import NoReturn

import aiokafka.errors
import kafka.errors
import uvloop

from timely_tips.agents.runtime.folder_owner import remember_changelog
from timely_tips.agents.runtime.heartbeats import Heartbeats
from timely_tips.agents.runtime.logs import start_logging
from timely_tips.agents.runtime.settings import WorkerSettings
from timely_tips.agents.runtime.supervisor import HALTED, TOPICS_CHANGED, supervise
from timely_tips.agents.runtime.topic_watch import TopicChangedError
from timely_tips.model.errors import HaltError, TimelyTipsError

log = logging.getLogger(__name__)


def run_worker(settings: WorkerSettings) -> None:
    """Run the roles until SIGTERM or Ctrl-C, or until one finds that it must not go on."""
    supervise(settings, run_role)


def run_role(
    name: str, settings: WorkerSettings, heartbeats: Heartbeats, listener: socket | None
) -> None:
    Thread(target=_end_with_supervisor, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the supervisor too
    start_logging(name)
    if name != "score":
        os.nice(5)  # on a busy machine, requests come first
    # Requests cross two threads, and each crossing can wait this long for the interpreter.
    sys.setswitchinterval(0.001)
    uvloop.run(_run(name, settings, heartbeats, listener))


async def _run(
    name: str, settings: WorkerSettings, heartbeats: Heartbeats, listener: socket | None
) -> NoReturn:
    # Imported late, since the supervisor imports this file and needs none of them.
    from timely_tips.agents.count import Count
    from timely_tips.agents.refresh import Refresh
    from timely_tips.agents.runtime import metrics
    from timely_tips.agents.runtime.role import Role
    from timely_tips.agents.score import Score
    from timely_tips.web.worker_pages import serve

    kinds: dict[str, Callable[[WorkerSettings, Heartbeats], Role]] = {
        kind.name: kind for kind in (Count, Refresh, Score)
    }
    role: Role | None = None
    code = 1
    try:
        remember_changelog(settings)
        role = kinds[name](settings, heartbeats)
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, role.stop)
        if listener:
            scorer = role.scorer if isinstance(role, Score) else None
            await serve(listener, heartbeats, metrics.exposition, scorer)
        # Batches make many short-lived objects and few cycles.
        gc.freeze()
        gc.set_threshold(200_000, 20, 20)
        await role.run()
        code = 0
    except TopicChangedError as change:
        log.info("%s", change)
        code = TOPICS_CHANGED
    except (TimelyTipsError, ConnectionError) as error:
        log.error("%s", error)
        code = HALTED if isinstance(error, HaltError) else 1
    except (aiokafka.errors.KafkaError, kafka.errors.KafkaError, TimeoutError) as error:
        log.error("Kafka failed: %r", error)
    except Exception:
        log.exception("Failed")
    if role:
        with suppress(Exception):
            await asyncio.wait_for(role.app.consumer.leave_group(), 1)
    # Stored state is sound at every moment, so there is nothing to wind down.
    os._exit(code)


def _end_with_supervisor() -> None:
    if supervisor := multiprocessing.parent_process():
        supervisor.join()
        os._exit(1)
