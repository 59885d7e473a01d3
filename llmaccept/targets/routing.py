"""Whether a gateway routes the model to the upstream, and in which API."""

import secrets
import time
from collections.abc import Callable
from contextlib import suppress

from llmaccept.errors import CannotRun
from llmaccept.targets.discovery import WAIT_FOR_START, KeyRefused, NothingAnswered, discover
from llmaccept.targets.probe_http import call
from llmaccept.targets.prober import worked
from llmaccept.targets.probes import simplest_prompt
from llmaccept.targets.server import Server
from llmaccept.targets.upstream import Upstream
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.apis import APIS
from llmaccept.wire.findings import quote
from llmaccept.wire.gateway.tracers import traced

_PAUSE_SECONDS = 1.0
_REMEDIES = {  # by the upstream's status
    404: 'Its address has no other path than /v1 or /v1beta. If the target has "upstream_models", list the model.',
    401: 'The gateway must send it the key that "upstream_key_env" names.',
}


class NotRouted(CannotRun):
    """Waiting may help, since a gateway that checks its upstreams needs time to see this one."""


def discover_gateway(server: Server, upstream: Upstream, first_api_only: bool) -> None:
    try:
        discover(server, first_api_only)
    except NothingAnswered:
        _find_routes(server, upstream)  # it can say more
        raise
    except KeyRefused:
        with suppress(NotRouted):
            _find_routes(server, upstream)  # the refusal may be the upstream's
        raise
    _find_routes(server, upstream)
    upstream.settle(server.context_size)
    server.upstream = upstream


def until_routed(attempt: Callable[[], Server], patience: float | None) -> Server:
    end = time.monotonic() + (WAIT_FOR_START if patience is None else patience)
    while True:
        try:
            return attempt()
        except NotRouted:
            if time.monotonic() >= end:
                raise
        time.sleep(_PAUSE_SECONDS)


def _find_routes(server: Server, upstream: Upstream) -> None:
    tries: list[Analysis] = []
    arrivals: list[Analysis] = []
    for api in [APIS[name] for name in server.apis] or [api for api in APIS.values() if api.probed]:
        request, tracer = traced(server.generation(api, simplest_prompt(server)), secrets.token_hex(8))
        tries.append(call(server, request))
        _refuse_side_calls(found := upstream.arrivals(tracer))
        for arrival in found:
            server.mask.add_credentials(arrival.exchange.request)
            upstream.keys.learn(request, arrival.exchange.request)
            arrivals.append(arrival)
            if arrival.api:
                upstream.routes[api.name] = arrival.api.name
    if any(map(worked, arrivals)):
        return
    if arrivals:
        first = arrivals[0]
        remedy = _REMEDIES.get(401 if "API key" in (first.reply.error or "") else first.status, "")
        path = quote(first.exchange.request.path.partition("?")[0])
        raise CannotRun(f"The upstream refuses the gateway's request to {path}, with {first.error}. {remedy}".rstrip())
    model = f'the model "{server.model}"' if server.model else "a model"
    advice = (
        f"Nothing reaches the upstream. In the gateway, route {model} to port {upstream.port} of this machine."
        " If the gateway is on another, or in a container, name a host to listen on: --upstream HOST:PORT."
    )
    if any(map(worked, tries)):
        raise CannotRun(f"{advice} The gateway answered from somewhere else.")
    raise NotRouted(f"{advice} The gateway gave {tries[0].error or f'status {tries[0].status}'}.")


def _refuse_side_calls(arrivals: list[Analysis]) -> None:
    """They have the request's tracer, so they would take its script, and count as its tries."""
    if len({(each.prompt.all_text(), each.prompt.max_tokens) for each in arrivals if worked(each)}) > 1:
        raise CannotRun(
            "The gateway sends the upstream other requests with the user's text, as a guardrail or a router does."
            ' Route those elsewhere, such as to "llmaccept mock" on another port.'
        )
