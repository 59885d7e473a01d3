"""The plain calls around a run, through requests. They are not timed, but are read like any other exchange."""

import ssl
import time

import requests
import urllib3

from llmaccept.client.endpoint import Endpoint
from llmaccept.client.failures import describe_failure
from llmaccept.client.retry_after import MAX_WAITS, asked_wait
from llmaccept.targets.server import Server
from llmaccept.wire.analyze import Analysis, analyze
from llmaccept.wire.model.exchange import Exchange, Request, Response

_MAX_BYTES = 16 << 20


def call(server: Server, request: Request, waits: int = MAX_WAITS) -> Analysis:
    exchange = _fetch(server.endpoint, request)
    server.probe_requests += 1
    if waits and (seconds := asked_wait(exchange.response)) is not None:
        time.sleep(seconds)
        return call(server, request, waits - 1)
    analysis = analyze(exchange)
    if usage := analysis.reply.usage:
        server.probe_tokens += max(0, usage.input) + max(0, usage.output)
    return analysis


def _fetch(endpoint: Endpoint, request: Request) -> Exchange:
    exchange, body = Exchange(request, Response()), bytearray()
    deadline = time.monotonic() + min(endpoint.timeout, 2 * endpoint.idle_timeout)
    with requests.Session() as session:
        session.trust_env = False  # or .netrc would add credentials
        try:
            answer = session.request(
                request.method,
                endpoint.address(request.path),
                headers={"accept-encoding": "identity", "user-agent": "llmaccept", **request.headers},
                data=request.encoded_body(),
                timeout=min(endpoint.idle_timeout, endpoint.timeout),
                proxies={"all": endpoint.proxy} if endpoint.proxy else None,
                verify=endpoint.ca_file or ssl.get_default_verify_paths().cafile or True,
                stream=True,
                hooks={"response": _not_a_redirect},
            )
            exchange.response = Response(answer.status_code, list(answer.raw.headers.items()))
            while exchange.ending == "complete" and (data := answer.raw.read1(1 << 16, decode_content=True)):
                body += data
                if len(body) > _MAX_BYTES:
                    exchange.ending, exchange.error = "too-large", f"more than {_MAX_BYTES >> 20} MB"
                elif time.monotonic() > deadline:
                    exchange.ending, exchange.error = "timeout", "no end in time"
            answer.close()
        except (OSError, urllib3.exceptions.HTTPError) as error:
            exchange.error = describe_failure(error)
            silent = isinstance(error, requests.ReadTimeout | urllib3.exceptions.ReadTimeoutError)
            exchange.ending = "timeout" if silent else "reset" if exchange.response.status else "unreachable"
    exchange.response.body = bytes(body)
    return exchange


def _not_a_redirect(answer: requests.Response, **_: object) -> None:
    """Even when told not to follow a redirect, requests reads its whole body, without any limit."""
    answer.headers.pop("location", None)
