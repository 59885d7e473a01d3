"""The transport for the plain calls around a run, on requests. Its exchanges have no timing."""

import asyncio
import ssl
from time import monotonic

import requests
import urllib3
from msgspec.structs import replace

from llmaccept.client.endpoint import Endpoint
from llmaccept.client.failures import describe_failure
from llmaccept.client.limits import Limits
from llmaccept.client.transport import DEFAULT_OPTIONS, HEADERS, Leave, Listener, SendOptions, Transport
from llmaccept.threads import in_daemon_thread
from llmaccept.wire.model.exchange import Ending, Exchange, Request, Response


class PlainTransport(Transport):
    """Each request has a connection and a thread of its own."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint

    async def send(self, request: Request, options: SendOptions = DEFAULT_OPTIONS) -> Exchange:
        limits = options.limits or self.endpoint.limits
        call = _Call(self.endpoint, limits, request, options.listener)
        leaves = options.leave_after is not None and options.leave_after < limits.timeout
        ended = asyncio.wrap_future(in_daemon_thread(call.run))
        try:
            ending, error = await asyncio.wait_for(ended, options.leave_after if leaves else limits.timeout)
        except TimeoutError:
            ending, error = ("left", "") if leaves else ("timeout", limits.too_slow(limits.timeout, 0))
        finally:
            call.abandoned = True
        return Exchange(request, replace(call.response, body=b"".join(call.chunks)), None, ending, error)


class _Call:
    def __init__(self, endpoint: Endpoint, limits: Limits, request: Request, listener: Listener | None) -> None:
        self.response = Response()
        self.chunks: list[bytes] = []
        self.abandoned = False
        self._endpoint = endpoint
        self._limits = limits
        self._request = request
        self._listener = listener
        self._loop = asyncio.get_running_loop()

    def run(self) -> tuple[Ending, str]:
        started = monotonic()
        try:
            with requests.Session() as session, self._open(session) as answer:
                return self._read(answer)
        except Leave:
            return "left", ""
        except (requests.ReadTimeout, urllib3.exceptions.ReadTimeoutError):
            return "timeout", self._limits.too_slow(monotonic() - started, self._limits.idle_timeout)
        except (OSError, urllib3.exceptions.HTTPError) as error:
            return "reset" if self.response.status else "unreachable", describe_failure(error)

    def _open(self, session: requests.Session) -> requests.Response:
        endpoint, request = self._endpoint, self._request
        session.trust_env = False  # or .netrc would add credentials
        return session.request(
            request.method,
            endpoint.address(request.path),
            headers=HEADERS | request.headers,
            data=request.sent_body(),
            timeout=min(self._limits.idle_timeout, self._limits.timeout),
            proxies={"all": endpoint.proxy} if endpoint.proxy else None,
            verify=endpoint.ca_file or ssl.get_default_verify_paths().cafile or True,
            stream=True,
            hooks={"response": _not_a_redirect},
        )

    def _read(self, answer: requests.Response) -> tuple[Ending, str]:
        self.response, size = Response(answer.status_code, list(answer.raw.headers.items())), 0
        self._hand_on(b"")
        while not self.abandoned and (data := answer.raw.read1(1 << 16, decode_content=True)):
            self.chunks.append(data)
            size += len(data)
            self._hand_on(data)
            if error := self._limits.too_large(size, len(self.chunks)):
                return "too-large", error
        return "complete", ""

    def _hand_on(self, data: bytes) -> None:
        async def on_the_loop(listener: Listener) -> None:
            listener(self.response, data)

        if self._listener and not self.abandoned:
            asyncio.run_coroutine_threadsafe(on_the_loop(self._listener), self._loop).result()


def _not_a_redirect(answer: requests.Response, **_: object) -> None:
    """Even when told not to follow a redirect, requests reads its whole body, without any limit."""
    answer.headers.pop("location", None)
