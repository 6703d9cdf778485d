"""Progress and time left: a bar on a terminal, a line now and then in a job's log."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

log = logging.getLogger("subaspect")
_SECONDS_BETWEEN_LINES = 30


@contextmanager
def progress(stage: str) -> Iterator[Callable[[float], None]]:
    """Gives a function that takes the share done."""
    first: tuple[float, float] | None = None
    logged = time.monotonic()

    def show(done: float) -> None:
        nonlocal first, logged
        if not 0 < done < 1:
            return
        now = time.monotonic()
        # The rate counts from the first result, since starting the workers is not paid for again.
        first = first or (now, done)
        left = (now - first[0]) * (1 - done) / (done - first[1]) if done > first[1] else None
        state = f"{stage}: {done:.0%}" + (f", {tqdm.format_interval(left)} left" if left else "")
        if not bar.disable:
            bar.n = done
            bar.set_description_str(state)
        elif now - logged >= _SECONDS_BETWEEN_LINES:
            logged = now
            log.info(state)

    with tqdm(desc=stage, total=1, bar_format="{desc} {bar}", leave=False, disable=not sys.stderr.isatty()) as bar:
        yield show
