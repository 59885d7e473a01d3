"""Whether a server offers an API, and in which header that takes the key."""

from functools import partial

from llmaccept.targets.gaps import API_ITSELF, KEY_HEADER
from llmaccept.targets.prober import Lacking, Prober, describe, is_page, says_unsupported, worked
from llmaccept.targets.probes import simplest_prompt
from llmaccept.targets.server import DEFAULT_ALLOWANCE, Server
from llmaccept.threads import in_daemon_thread
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.api import Api
from llmaccept.wire.error_format import ABSENT_STATUSES
from llmaccept.wire.model.exchange import Request


class ApiProbe:
    """Making one sends the API's simplest request."""

    def __init__(self, server: Server, api: Api) -> None:
        self.server = server
        self.api = api
        self._prober = Prober(server, api, API_ITSELF)
        self._key_header: str | None = None  # the one that `analysis` was got with, if not the usual one
        self.analysis = self._ask()
        while server.adapt_to(self.analysis):
            self.analysis = self._ask()

    def try_other_key_headers(self, working: list["ApiProbe"]) -> None:
        server, api = self.server, self.api
        if not server.key or server.named_key_header(api) or not _refuses_key(self.analysis):
            return
        others = dict.fromkeys(["authorization", *(server.key_header(each.api) for each in working)])
        for header in (each for each in others if each != api.keys.header):
            if _refuses_key(analysis := self._ask(header)):
                continue
            if not worked(analysis):
                self.analysis, self._key_header = analysis, header
            elif _refuses_key(again := self._ask()):
                self.analysis, server.key_headers[api.name] = analysis, header
                prober = Prober(server, api, KEY_HEADER)
                prober.analyses = self._prober.analyses
                prober.conclude(Lacking("refused", f"it takes the key in {header}, and not in {api.keys.header}"))
            else:
                self.analysis = again
            return

    def is_present(self, control: "ApiProbe | None") -> bool:
        """A broken or busy API counts as present, so that its scenarios show what is wrong."""
        absent = self._proves_absent(control) if control else self.analysis.status in ABSENT_STATUSES
        lacking = Lacking("not offered", describe(self.analysis)) if absent else None
        self._prober.conclude(lacking, f"the {self.api.name} API")
        return not absent

    def _proves_absent(self, control: "ApiProbe") -> bool:
        if not _looks_absent(self.analysis):
            return False
        if not worked(self._prober.send(control.request())) or not _looks_absent(self._ask(self._key_header)):
            return False
        if self.analysis.status != 401:
            return True
        # That is a failure, unless it is how this server says "no such route".
        no_route = self.server.addressed(self.api, Request("POST", f"{self.api.base}/no-such-route", body={}))
        return self._prober.send(no_route).status == 401

    def request(self, key_header: str | None = None) -> Request:
        server, api = self.server, self.api
        request = server.generation(api, simplest_prompt(server))
        if key_header:
            del request.headers[server.key_header(api)]
            request.headers |= server.headers(api, server.key, key_header)
        return request

    def _ask(self, key_header: str | None = None) -> Analysis:
        analysis, server = self._prober.send(self.request(key_header)), self.server
        if server.target.reasoning_allowance is None and analysis.reply.reasoned:
            server.allowance = DEFAULT_ALLOWANCE
        return analysis


def try_apis(server: Server, apis: list[Api], first_only: bool) -> list[ApiProbe]:
    """With `first_only`, the others are tried only if the first does not work."""
    probes = [ApiProbe(server, apis[0])] if first_only else []
    if not any(worked(each.analysis) for each in probes):
        started = [in_daemon_thread(partial(ApiProbe, server, api)) for api in apis[len(probes) :]]
        probes += [each.result() for each in started]
    return probes


def _refuses_key(analysis: Analysis) -> bool:
    """Google does so with 400."""
    return analysis.status in (401, 403) or (
        analysis.status == 400 and "api key" in (analysis.reply.error or "").lower()
    )


def _looks_absent(analysis: Analysis) -> bool:
    return analysis.status in (401, 403, *ABSENT_STATUSES) or says_unsupported(analysis) or is_page(analysis)
