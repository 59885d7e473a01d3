"""What a server can do: as its target declares, or else as its answer to the simplest request shows."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from llmaccept.targets.gaps import Gap, Probe
from llmaccept.targets.prober import Lacking, Prober, describe, refused, worked
from llmaccept.targets.server import Server
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.api import Api
from llmaccept.wire.api_parts import EmbeddingRequest
from llmaccept.wire.capabilities import (
    CAPABILITIES,
    PLAIN_QUESTION,
    PROBE_SCHEMA,
    RouteProbe,
    SettingProbe,
    capabilities_used,
)
from llmaccept.wire.fields import MISSING, get_field, with_field
from llmaccept.wire.findings import Findings
from llmaccept.wire.model.exchange import Request
from llmaccept.wire.model.prompt import Prompt, Turn
from llmaccept.wire.payloads import with_settings

_GLANCE_TOKENS = 24


def simplest_prompt(server: Server, **settings: Any) -> Prompt:
    return replace(Prompt(model=server.model, turns=[Turn("user", PLAIN_QUESTION)], max_tokens=16), **settings)


def page_headers(server: Server, api: Api) -> dict[str, str]:
    """What a request has when a web page makes it."""
    return {"origin": server.target.origin, **api.browser_headers}


def preflight(server: Server, api: Api) -> Request:
    """What a browser sends before an SDK's request, which has a key header even if the server needs none."""
    path = server.generation(api, simplest_prompt(server)).path
    names = sorted({"content-type", server.key_header(api), *api.headers, *api.browser_headers})
    asks = {"access-control-request-method": "POST", "access-control-request-headers": ",".join(names)}
    return Request("OPTIONS", path, {"origin": server.target.origin, **asks})


def find_gap(server: Server, api: Api, capability: str, probing: bool = True) -> Gap | None:
    """Without `probing`, only what the API lacks, or the target says, is a gap."""
    what, how = CAPABILITIES[capability].title, CAPABILITIES[capability].probe
    declared = server.declared(api, capability)
    if capability not in api.capabilities:
        return Gap(capability, "not applicable", f"the {api.name} API does not have {what}")
    if declared is False:
        return Gap(capability, "declared absent", f"the target says that the server lacks {what}")
    if capability == "key" and not server.key:
        return Gap(capability, "none set", f"no key is set in {server.key_variable}")
    if declared or not probing or how is None:
        return None
    behind = server.api_behind(api)
    if behind and isinstance(how, SettingProbe) and capability not in behind.capabilities:
        return Gap(capability, "lacking upstream", f"the {behind.name} API of the upstream does not have {what}")
    if isinstance(how, SettingProbe) and how.builds_on and (gap := find_gap(server, api, how.builds_on.name)):
        return gap
    if (api.name, capability) not in server.probes:
        server.probes[api.name, capability] = (server.probe_elsewhere or probe)(server, api, capability)
    return server.probes[api.name, capability].gap


def probe(server: Server, api: Api, capability: str) -> Probe:
    prober, how = Prober(server, api, capability), CAPABILITIES[capability].probe
    lacking = None
    try:
        if isinstance(how, SettingProbe):
            _probe_setting(prober, how)
        elif how == "preflight":
            _probe_cors(prober)
        elif how:
            _probe_route(prober, how)
    except Lacking as error:
        lacking = error
    if any(map(server.adapt_to, prober.analyses)):
        return probe(server, api, capability)
    return prober.conclude(lacking)


def _probe_setting(prober: Prober, how: SettingProbe) -> None:
    server, api, capability = prober.server, prober.api, prober.subject
    basis = how.builds_on and how.builds_on.probe
    plain = simplest_prompt(server, **basis.settings if isinstance(basis, SettingProbe) else {})
    plain.turns = [Turn("user", how.question)]
    asking = replace(plain, **how.settings)
    if asking.reasoning:
        plain.max_tokens = asking.max_tokens = 16 + server.allowance_for(asking)
    if capability == "reasoning" and all(_answers_at_once(prober, asking, stream) for stream in (False, True)):
        raise Lacking("none shown", "its replies show none")
    control, request = server.generation(api, plain), server.generation(api, asking)
    try:
        analysis = prober.twice_if_refused(request, control)
    except Lacking:
        if how.builds_on and refused(prober.analyses[-1]):
            return  # what it builds on is there and broken, which its scenarios must show
        raise
    if refused(analysis):
        # A server that refuses only one field, or one mode, has the capability, and its scenarios will show the rest.
        simpler = () if "turns" in how.settings else _simpler_requests(api, capability, request, control)
        streaming = server.generation(api, replace(asking, stream=True))
        other_way = [server.generation(api, replace(asking, **how.other_way))] if how.other_way else []
        if not any(_shows(capability, prober.answer(each)) for each in (*simpler, streaming, *other_way)):
            raise Lacking("refused", describe(analysis))
    elif capability == "reasoning" and worked(analysis) and not analysis.reply.first.reasoning:
        streamed = prober.answer(server.generation(api, replace(asking, stream=True)))
        if worked(streamed) and not streamed.reply.first.reasoning:
            raise Lacking("none shown", "its replies show none")


def _answers_at_once(prober: Prober, asking: Prompt, stream: bool) -> bool:
    """Reasoning comes first, so a few tokens tell. A model that does not reason might fill any allowance."""
    whole = prober.server.generation(prober.api, replace(asking, stream=stream))
    analysis = prober.answer(with_settings(prober.api, whole, max_tokens=_GLANCE_TOKENS))
    return worked(analysis) and bool(analysis.reply.text.strip()) and not analysis.reply.reasoned


def _shows(capability: str, analysis: Analysis) -> bool:
    return worked(analysis) and not analysis.error and (capability != "reasoning" or analysis.reply.reasoned)


def _simpler_requests(api: Api, capability: str, request: Request, control: Request) -> Iterator[Request]:
    """The request less each field that its control lacks, where what is left still asks for the capability."""
    for path in _paths(request.body):
        if get_field(control.body, path) is MISSING:
            simpler, errors = replace(request, body=with_field(request.body, path, MISSING)), Findings()
            if capability in capabilities_used(api.decode_request(simpler, errors)) and not errors.settled():
                yield simpler


def _paths(value: Any, path: str = "") -> Iterator[str]:
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _paths(item, f"{path}[{index}]")
    elif isinstance(value, dict) and value != PROBE_SCHEMA:
        for name, item in value.items():
            yield f"{path}.{name}"
            yield from _paths(item, f"{path}.{name}")


def _probe_cors(prober: Prober) -> None:
    server, api = prober.server, prober.api
    control = server.generation(api, simplest_prompt(server))
    from_a_page = replace(control, headers=control.headers | page_headers(server, api))
    if _admits(prober.answer(preflight(server, api))):
        return
    analysis = prober.twice_if_refused(from_a_page, control)
    if not _admits(analysis) and (worked(analysis) or refused(analysis)):
        raise Lacking("none shown", "no such header came")


def _admits(analysis: Analysis) -> bool:
    return bool(analysis.exchange.response.header("access-control-allow-origin"))


def _probe_route(prober: Prober, how: RouteProbe) -> None:
    server, api = prober.server, prober.api
    prompt = simplest_prompt(server)
    control = server.generation(api, prompt)
    match how:
        case "retrieve" if api.storage:
            request = server.addressed(api, Request("GET", api.storage.path(prober.control(control).reply.id)))
        case "follow_up":
            request = server.generation(api, replace(prompt, previous_id=prober.control(control).reply.id))
        case "count" if api.counting:
            request = server.addressed(api, api.counting.encode_request(prompt))
        case "embed" if api.embeddings:
            asked = EmbeddingRequest(server.target.embedding_model or server.model, ["OK"])
            request = server.addressed(api, api.embeddings.encode_request(asked))
        case _:
            request = server.addressed(api, Request("GET", "/health" if how == "health" else f"{api.base}/models"))
    if refused(analysis := prober.twice_if_refused(request, control)):
        raise Lacking("refused", describe(analysis))
