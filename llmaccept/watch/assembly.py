"""From the proxy's records to exchanges."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from time import monotonic_ns

import h11

from llmaccept.client.failures import CLOSED
from llmaccept.client.limits import Limits
from llmaccept.watch.proxy import MAX_HEAD_BYTES
from llmaccept.watch.records import Answered, Asked, Began, Closed, Dropped, Record
from llmaccept.wire.model.exchange import Ending, Exchange, Response, Stamps

_LIMITS = Limits()


class _Draft:
    """An exchange that is under way. One that is too large to judge is followed to its end, but not kept."""

    def __init__(self, began: Began) -> None:
        self.parser = h11.Connection(h11.CLIENT, MAX_HEAD_BYTES)
        self.parser.send(h11.Request(method=began.request.method, target="/", headers=[("host", "server")]))
        self.response = Response()
        self._began = began
        self._stamps = Stamps(began.unix_ns, [])
        self._asked, self._answered = bytearray(), bytearray()
        self._too_large = False

    def ask(self, data: bytes) -> None:
        self._asked += data
        self._bound()

    def read(self, data: bytes, at: int) -> bool:
        """Returns whether the response is over. No data means that the server has closed."""
        self.parser.receive_data(data)
        size = len(self._answered)
        try:
            while (event := self.parser.next_event()) is not h11.NEED_DATA:
                if isinstance(event, h11.Data):
                    self._answered += event.data
                elif isinstance(event, h11.Response):
                    headers = [(k.decode("latin-1"), v.decode("latin-1")) for k, v in event.headers.raw_items()]
                    self.response, self._stamps.headers = Response(event.status_code, headers), at - self._began.at
                elif not isinstance(event, h11.InformationalResponse):
                    return True
            return False
        finally:
            if len(self._answered) > size:
                self._stamps.reads.append((at - self._began.at, len(self._answered)))
                self._bound()

    def finish(self, at: int, ending: Ending, error: str = "") -> Exchange | None:
        request, self._stamps.ended = self._began.request, at - self._began.at
        request.body, self.response.body = bytes(self._asked), bytes(self._answered)
        if ending == "reset":
            error += f" after {len(self._answered):,} bytes of the body"
        return None if self._too_large else Exchange(request, self.response, self._stamps, ending, error)

    def _bound(self) -> None:
        if self._too_large or _LIMITS.too_large(max(len(self._asked), len(self._answered)), len(self._stamps.reads)):
            self._too_large, self._asked, self._answered, self._stamps.reads = True, bytearray(), bytearray(), []


def exchanges(records: Iterable[Record]) -> Iterator[Exchange | None]:
    """Each as it was on the wire, or None for one that cannot be judged."""
    drafts: dict[int, deque[_Draft]] = {}  # by connection
    for record in records:
        match record:
            case Answered() if record.connection in drafts:
                yield from _read(drafts[record.connection], record)
            case Asked() if drafts.get(record.connection):
                drafts[record.connection][-1].ask(record.data)
            case Began():
                drafts.setdefault(record.connection, deque()).append(_Draft(record))
            case Closed():
                yield from (_ended(draft, record) for draft in drafts.pop(record.connection, ()))
            case Dropped():
                yield from [None] * (record.requests + sum(map(len, drafts.values())))
                drafts.clear()
    yield from (draft.finish(monotonic_ns(), "left") for waiting in drafts.values() for draft in waiting)


def _read(drafts: deque[_Draft], record: Answered) -> Iterator[Exchange | None]:
    data = record.data
    while drafts and data:
        try:
            if not drafts[0].read(data, record.at):
                return
        except h11.RemoteProtocolError:
            what = "a malformed HTTP chunk" if drafts[0].response.status else "an answer that is not HTTP"
            yield drafts.popleft().finish(record.at, "reset", what)
            return
        data = drafts[0].parser.trailing_data[0]
        yield drafts.popleft().finish(record.at, "complete")


def _ended(draft: _Draft, closed: Closed) -> Exchange | None:
    if closed.ending != "complete":
        return draft.finish(closed.at, closed.ending, closed.error)
    with suppress(h11.RemoteProtocolError):
        if draft.read(b"", closed.at) and draft.response.status:  # its body ends with the connection
            return draft.finish(closed.at, "complete")
    return draft.finish(closed.at, "reset", CLOSED)
