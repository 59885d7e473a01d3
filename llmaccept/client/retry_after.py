"""When a refusal is waited out. Nothing else is ever retried."""

from llmaccept.wire.checks.http import retry_after
from llmaccept.wire.model.exchange import Response

MAX_WAITS = 3
LONGEST_WAIT = 60.0


def asked_wait(response: Response) -> float | None:
    """The seconds that a 429 or 503 asks for, if they are worth waiting."""
    seconds = retry_after(response) if response.status in (429, 503) else None
    return seconds if seconds is not None and seconds <= LONGEST_WAIT else None
