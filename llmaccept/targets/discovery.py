"""Waiting for a server, and finding its model and its APIs."""

import time

from llmaccept.client.failures import CLOSED
from llmaccept.errors import CannotRun
from llmaccept.mock.settings import SERVER_NAME
from llmaccept.targets.api_probes import try_apis
from llmaccept.targets.model_list import list_pages, listed_context_size, listed_models
from llmaccept.targets.probe_http import call
from llmaccept.targets.prober import worked
from llmaccept.targets.server import Server
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.api import Api
from llmaccept.wire.apis import APIS, DEFAULT_API

WAIT_FOR_START, _WAIT_FOR_LOADING = 10.0, 120.0


class NothingAnswered(CannotRun):
    """Of a gateway, that may be because it does not find its upstream."""


class KeyRefused(CannotRun):
    """Of a gateway, that may be its upstream's doing."""


def discover(server: Server, first_api_only: bool = False) -> None:
    """Fill in the server's model and APIs. With `first_api_only`, send as little as can be."""
    pages = _wait_until_ready(server)
    listing = pages[0]
    server.is_mock = listing.exchange.response.header("server") == SERVER_NAME
    _choose_model(server, pages, wants_size=not first_api_only)
    declared = bool(server.apis)
    if declared and first_api_only:
        return
    apis = [APIS[name] for name in server.apis] or [api for api in APIS.values() if api.probed]
    probes = try_apis(server, apis, first_api_only)
    if not declared and all(each.analysis.status == 404 for each in probes) and not server.bare_paths:
        server.bare_paths = True
        probes = try_apis(server, apis, first_api_only)
    working = [each for each in probes if worked(each.analysis)]
    for each in probes:
        each.try_other_key_headers(working)
    analyses = [each.analysis for each in probes]
    server.answering = {each.api.name for each in probes if worked(each.analysis)}
    if declared:
        if all(analysis.status in (401, 403) for analysis in (*analyses, listing)):
            raise _nothing_works(server, analyses[0])
        return
    control = next((each for each in probes if worked(each.analysis)), None)
    server.apis = [each.api.name for each in probes if each.is_present(control)]
    if not server.apis or not any(analysis.status >= 500 or analysis.status == 200 for analysis in analyses):
        raise _nothing_works(server, next((each for each in analyses if each.status != 404), analyses[0]))


def _list_models(server: Server, api: Api) -> list[Analysis]:
    return list_pages(api, lambda request: call(server, server.addressed(api, request), waits=False))


def _wait_until_ready(server: Server) -> list[Analysis]:
    """Ready is any answer but 503 from the model list. /health is costly on some gateways."""
    started, patience = time.monotonic(), server.target.ready_timeout
    while True:
        pages = _list_models(server, DEFAULT_API)
        if (analysis := pages[0]).status not in (0, 503):
            return pages
        loading, error = analysis.status == 503, analysis.exchange.error
        limit = patience if patience is not None else _WAIT_FOR_LOADING if loading else WAIT_FOR_START
        hopeless = "certificate" in error or "TLS" in error
        if hopeless or time.monotonic() - started >= limit:
            advice = ' Name the CA in the target\'s "ca_file".' if "certificate" in error else ""
            waited = "" if hopeless else f" after {time.monotonic() - started:.0f} s"
            kind = NothingAnswered if loading or error == CLOSED else CannotRun
            raise kind(f"The server cannot be reached{waited}: {analysis.refusal or error}.{advice}")
        time.sleep(0.25)


def _choose_model(server: Server, pages: list[Analysis], wants_size: bool) -> None:
    first = pages[0]
    if not server.model and first.status == 404 and not server.bare_paths:
        server.bare_paths = True
        pages = _list_models(server, DEFAULT_API)
        server.bare_paths = bool(listed_models(pages))
    for api in (api for api in APIS.values() if api.models and api is not DEFAULT_API):
        for_size = wants_size and not server.context_size and api.name in (server.apis or APIS)
        if (for_size or not server.model) and not listed_models(pages):
            pages = _list_models(server, api)
    models = listed_models(pages)
    if not server.model and len(models) > 1:
        shown = ", ".join(models[:20]) + (", …" if len(models) > 20 else "")
        raise CannotRun(f"The server lists {len(models)} models. Name one with --model: {shown}")
    if not server.model and not models:
        if first.status in (400, 401, 403):
            raise _nothing_works(server, first)
        raise NothingAnswered(f"The server lists no model ({first.error or 'an empty list'}). Name one with --model.")
    server.model = server.model or models[0]
    server.context_size = server.context_size or listed_context_size(pages, server.model)


def _nothing_works(server: Server, analysis: Analysis) -> CannotRun:
    if analysis.status in (401, 403):
        cause = f"refuses the key in {server.key_variable}" if server.key else f"wants a key in {server.key_variable}"
        return KeyRefused(f"The server {cause} ({analysis.refusal}).")
    asked = f' for the model "{server.model}"' if server.model else ""
    got = analysis.error or f"status {analysis.status}"
    return NothingAnswered(f"The server answers no request{asked}. It gave {got}.")
