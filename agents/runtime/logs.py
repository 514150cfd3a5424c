"""A worker's log, on standard error."""

import logging


def start_logging(process: str) -> None:
    logging.basicConfig(format=f"%(asctime)s %(levelname)s {process}: %(message)s", force=True)
    logging.getLogger("timely_tips").setLevel(logging.INFO)
    # These libraries log every retry. A failure that matters is also raised, and logged by us.
    for library in ("aiokafka", "kafka", "mode"):
        logging.getLogger(library).setLevel(logging.CRITICAL)
    for faust in ("faust", "timely_tips.agents.runtime.transport"):
        logging.getLogger(faust).setLevel(logging.ERROR)
