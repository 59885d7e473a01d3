"""How an API says that a request failed."""

from abc import ABC, abstractmethod

from llmaccept.wire import rules
from llmaccept.wire.findings import Findings, quote
from llmaccept.wire.model.exchange import Json, Response
from llmaccept.wire.shape import parse_object

ABSENT_STATUSES = (404, 405, 501)
BUSY_STATUSES = (408, 429, 503, 529)


class ApiError(Exception):
    """An error for the mock to answer with, in any API's format."""

    def __init__(
        self, status: int, message: str, code: str | None = None, param: str | None = None, retry_after: str = ""
    ) -> None:
        super().__init__(message)
        self.status = status
        self.message = message
        self.code = code
        self.param = param
        self.retry_after = retry_after


class ErrorFormat(ABC):
    """Most APIs put the message in an "error" object. One that does not overrides `check`."""

    too_long: str  # the vendor's message for a prompt of {size} tokens, where {limit} fit
    too_long_signs: str  # a pattern for the words by which this API's clients know that error

    @abstractmethod
    def encode(self, error: ApiError) -> Json: ...

    @abstractmethod
    def check_fields(self, status: int, body: Json, findings: Findings) -> None:
        """For a body that has the "error" object. Inside a stream, the status may be 0."""

    def decode(self, body: bytes) -> Json | None:
        return parse_object(body)

    def is_error(self, body: Json) -> bool:
        """For a body that came with status 200."""
        return bool(body.get("error")) or body.get("object") == "error"

    def check(self, response: Response, body: Json | None, findings: Findings) -> None:
        """For a response with an error status."""
        if body is None or error_message(body) is None or isinstance(body.get("error"), str):
            # Clients act on some statuses alone: a refused key or rate, no such route, a body too large for a proxy.
            says_it_all = response.status in (401, 403, 429) or (
                body is None and response.status in (*ABSENT_STATUSES, 413)
            )
            rule = rules.ERROR_DETAIL if says_it_all else rules.ERROR_SHAPE
            way = "no JSON" if body is None else "text" if isinstance(body.get("error"), str) else "no message"
            findings.add(rule, "", 'an "error" object with a "message"', quote(response.body), way)
        elif not isinstance(body.get("error"), dict):
            findings.add(rules.ERROR_DETAIL, "error", "an object that holds the message", quote(body))
        else:
            self.check_fields(response.status, body, findings)
            if response.media_type != "application/json":
                findings.add(rules.ERROR_DETAIL, "Content-Type", "application/json", quote(response.media_type))


def error_message(body: Json) -> str | None:
    """The message of an error in any API's shape, or in none."""
    error = body.get("error")
    for message in (
        error.get("message") if isinstance(error, dict) else error,
        body.get("message"),
        body.get("detail"),
    ):
        if isinstance(message, str) and message:
            return message
    return None
