"""The one error that users see as a message, without a traceback."""

import difflib
import os
from collections.abc import Iterable


class CannotRun(Exception):
    """Bad input or a missing server. The command prints the message and exits with status 2."""


def cannot_listen(host: str, port: int, error: OSError) -> CannotRun:
    cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
    return CannotRun(f"Cannot listen on {host}, port {port}: {cause}.")


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or all of them if they are few."""
    choices = list(choices)
    if nearest := difflib.get_close_matches(word, choices, n=1):
        return f' Did you mean "{nearest[0]}"?'
    return f" Choose from: {', '.join(choices)}." if 0 < len(choices) <= 30 else ""
