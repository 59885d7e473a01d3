"""Both transports keep one contract."""

import threading

import msgspec
import pytest

from llmaccept.client import loop
from llmaccept.client.endpoint import Endpoint
from llmaccept.client.limits import Limits
from llmaccept.client.plain import PlainTransport
from llmaccept.client.retry_after import RetryAfter
from llmaccept.client.timed import TimedTransport
from llmaccept.client.transport import DEFAULT_OPTIONS, SendOptions, leave_at_first_read
from llmaccept.wire.model.exchange import Request, SavedExchange, encode_exchange
from tests.tools import http, raw_server, refusal

GET = Request("GET", "/")
CHUNKED = b"HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n"


@pytest.fixture(params=["timed", "plain"])
def using(request):
    """Runs `work(transport)` against a server that answers as `raw_server` does."""

    async def with_transport(endpoint, work):
        if request.param == "plain":
            return await work(PlainTransport(endpoint))
        async with TimedTransport(endpoint) as transport:
            return await work(transport)

    def run(answer, work, **limits):
        with raw_server(answer) as url:
            return loop.run(with_transport(Endpoint(url, limits=Limits(**limits)), work))

    return run


def sending(request=GET, options=DEFAULT_OPTIONS):
    return lambda transport: transport.send(request, options)


def chunk(data):
    return b"%x\r\n%s\r\n" % (len(data), data)


def begins_and_waits(connection, _head, _body):
    connection.sendall(CHUNKED + chunk(b"begun"))
    return "stay open"


def test_bytes_are_sent_as_they_stand_and_saved_exactly(using):
    request = Request("POST", "/", body=b'\x1f\x8b{ "a" :\xff 1}')
    exchange = using(lambda connection, _head, body: connection.sendall(http(body)), sending(request))
    assert exchange.response.body == request.body
    assert msgspec.json.decode(encode_exchange(exchange), type=SavedExchange).opened().request == request


def test_a_listener_gets_each_piece_before_the_next_is_sent(using):
    heard, handed_on = [], threading.Semaphore(0)

    def answer(connection, _head, _body):
        for data in (CHUNKED, chunk(b"one"), chunk(b"two")):
            connection.sendall(data)
            assert handed_on.acquire(timeout=30)
        connection.sendall(chunk(b""))

    def listener(response, data):
        heard.append((response.status, data))
        handed_on.release()

    exchange = using(answer, sending(options=SendOptions(listener)))
    assert heard == [(200, b""), (200, b"one"), (200, b"two")]
    assert (exchange.ending, exchange.response.body) == ("complete", b"onetwo")


@pytest.mark.parametrize("options", [SendOptions(leave_at_first_read), SendOptions(leave_after=0.2)])
def test_a_client_can_leave(using, options):
    assert using(begins_and_waits, sending(options=options)).ending == "left"


@pytest.mark.parametrize(
    ("limits", "ending", "error"),
    [
        ({"idle_timeout": 0.3}, "timeout", "silence for the idle timeout of 0.3 s"),
        ({"timeout": 0.3}, "timeout", "no end within the timeout of 0.3 s"),
    ],
)
def test_the_timeouts_are_the_same(using, limits, ending, error):
    exchange = using(begins_and_waits, sending(), **limits)
    assert (exchange.ending, exchange.error) == (ending, error)


def test_the_size_limit_is_the_same(using):
    exchange = using(lambda connection, *_: connection.sendall(http(bytes(2 << 20))), sending(), max_bytes=1 << 20)
    assert (exchange.ending, exchange.error) == ("too-large", "more than 1 MB or 1,000,000 reads")


def test_a_refusal_is_waited_out_three_times_and_then_no_more(using):
    policy, waited = RetryAfter(), []

    async def twice(transport):
        return [await policy.send(transport, GET, DEFAULT_OPTIONS, waited.append) for _ in range(2)]

    exchanges = using(lambda connection, *_: connection.sendall(refusal(429, more="retry-after: 0\r\n")), twice)
    assert ([each.response.status for each in exchanges], len(waited)) == ([429, 429], 3)
