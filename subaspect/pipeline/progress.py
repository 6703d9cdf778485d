"""Progress and time left: a bar on a terminal, a line now and then in a job's log."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

log = logging.getLogger("subaspect")
_SECONDS_BETWEEN_LINES = 30
_FORMAT = "{desc}: {percentage:3.0f}% {bar} {elapsed} gone, {remaining} left"


@contextmanager
def progress(stage: str) -> Iterator[Callable[[float], None]]:
    """Gives a function that takes the share done."""
    if sys.stderr.isatty():
        with tqdm(desc=stage, total=1.0, bar_format=_FORMAT, leave=False, smoothing=0) as bar:
            yield lambda done: bar.update(min(done, 1) - bar.n)
        return
    start = shown = time.monotonic()

    def show(done: float) -> None:
        nonlocal shown
        if time.monotonic() - shown >= _SECONDS_BETWEEN_LINES and 0 < done < 1:
            shown = time.monotonic()
            log.info(tqdm.format_meter(done, 1, shown - start, prefix=stage, bar_format=_FORMAT.replace(" {bar}", ",")))

    yield show
