"""A claim on a folder that works on S3 too, and lapses when its holder dies."""

import os
import socket
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psutil

from subaspect.errors import SubaspectError
from subaspect.storage import Location

_RENEWAL = 10
_LIFE = 60
_SETTLING, _SETTLING_ON_S3 = 0.2, 1


@contextmanager
def lease(file: Location, wait: bool = False) -> Iterator[None]:
    """Hold the lease, or else wait for it or refuse."""
    mine = {"token": uuid.uuid4().hex, "host": socket.gethostname(), "pid": os.getpid()}

    def renew() -> None:
        file.write_json(mine | {"renewed": time.time()})

    settling = _SETTLING_ON_S3 if file.remote else _SETTLING
    while True:
        looked, holder = time.monotonic(), _holder(file)
        if holder is None:
            renew()
            # Of two that write at once, the later one holds it. A slow write may have landed on the claim of one that
            # has already gone ahead, which that one's next renewal restores.
            time.sleep(settling if time.monotonic() - looked < settling else 1.5 * _RENEWAL)
        elif holder["token"] == mine["token"]:
            break
        elif wait:
            time.sleep(1)
        else:
            raise SubaspectError(
                f"Another job (process {holder['pid']} on {holder['host']}) is using {file.parent}. "
                f"Wait for it to end, or choose another folder. If it has died, its claim lapses within {_LIFE} s."
            )

    released = threading.Event()

    def keep() -> None:
        while not released.wait(_RENEWAL):
            with suppress(OSError):
                renew()

    keeper = threading.Thread(target=keep, daemon=True)
    keeper.start()
    try:
        yield
    finally:
        released.set()
        keeper.join()
        with suppress(OSError):
            if (holder := _holder(file)) and holder["token"] == mine["token"]:
                file.delete()


def is_held(file: Location) -> bool:
    return _holder(file) is not None


def _holder(file: Location) -> dict[str, Any] | None:
    try:
        holder: dict[str, Any] = file.read_json()
    except (FileNotFoundError, ValueError):
        return None
    dead = holder["host"] == socket.gethostname() and not psutil.pid_exists(holder["pid"])
    return None if dead or time.time() - holder["renewed"] > _LIFE else holder
