"""Collecting garbage seldom. With a thousand streams open, one collection merges two reads of each."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_LEAST_REQUESTS, _WAVES, _FULL_EVERY = 500, 10, 20


@contextmanager
def rare_collections() -> Iterator[Callable[[int], None]]:
    """Gives a function to call after each request, with the number still open. Each leaves a few KB in cycles."""
    requests = collections = most_open = 0

    def note_request(still_open: int) -> None:
        nonlocal requests, collections, most_open
        requests, most_open = requests + 1, max(most_open, still_open)
        if requests >= max(_LEAST_REQUESTS, _WAVES * most_open):
            requests, collections, most_open = 0, collections + 1, 0
            gc.collect(1 if collections % _FULL_EVERY else 2)

    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield note_request
    finally:
        if was_enabled:
            gc.enable()
