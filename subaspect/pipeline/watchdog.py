"""Ending a stage whose nodes have gone for good. Ray itself would wait for ever."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from subaspect.errors import SubaspectError
from subaspect.pipeline.cluster import Placement

_SECONDS_BETWEEN_LOOKS = 5


@contextmanager
def while_there_is_room(stage: str, placement: Placement, wait: float) -> Iterator[None]:
    """Ray's calls block, and give way only to Ctrl-C, so that is how they are ended. Its handler is restored after."""
    if threading.current_thread() is not threading.main_thread():  # No other gets signals.
        yield
        return
    ended, starved = threading.Event(), threading.Event()
    main = threading.get_ident()

    def watch() -> None:
        seen = time.monotonic()
        while not ended.wait(_SECONDS_BETWEEN_LOOKS):
            if placement.room():
                seen = time.monotonic()
            elif time.monotonic() - seen > wait:
                starved.set()
                signal.pthread_kill(main, signal.SIGINT)
                return

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    except KeyboardInterrupt:
        if not starved.is_set():
            raise
        raise SubaspectError(
            f"{stage} lost its nodes, and no others came within {wait:g} s (resources.wait). "
            "Add nodes, and run the command again to go on."
        ) from None
    finally:
        ended.set()
        signal.signal(signal.SIGINT, handler)
