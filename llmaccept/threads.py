"""Work on a thread that does not hold up Ctrl-C, as one of an executor does while it waits for a server."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


def in_daemon_thread(work: Callable[[], T]) -> Future[T]:
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:  # raised again in whoever waits
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
