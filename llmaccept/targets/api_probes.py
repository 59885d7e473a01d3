"""Whether a server offers an API, and in which header that takes the key."""

from concurrent.futures import ThreadPoolExecutor

from llmaccept.targets.file import Spelling
from llmaccept.targets.gaps import KEY_HEADER, WHOLE_API
from llmaccept.targets.prober import Lacking, Prober, describe, is_page, says_unsupported, worked
from llmaccept.targets.probes import simplest_prompt
from llmaccept.targets.server import DEFAULT_ALLOWANCE, Server
from llmaccept.wire.analyze import Reading
from llmaccept.wire.api import Api
from llmaccept.wire.checks.http import ABSENT_STATUSES
from llmaccept.wire.model.exchange import Request


class ApiProbe:
    """Making one sends the API's simplest request."""

    def __init__(self, server: Server, api: Api) -> None:
        self.server = server
        self.api = api
        self._prober = Prober(server, api, WHOLE_API)
        self._key_header: str | None = None  # the one that `reading` was got with, if not the usual one
        self.reading = self._ask()
        error = self.reading.reply.error or ""
        if self.reading.status == 400 and api.name == "chat" and "max_completion_tokens" in error:
            server.target.per_api.setdefault("chat", Spelling()).rename["max_tokens"] = "max_completion_tokens"
            self.reading = self._ask()

    def try_other_key_headers(self, working: list["ApiProbe"]) -> None:
        server, api = self.server, self.api
        if not server.key or server.named_key_header(api) or not _refuses_key(self.reading):
            return
        others = dict.fromkeys(["authorization", *(server.key_header(each.api) for each in working)])
        for header in (each for each in others if each != api.key_header):
            if _refuses_key(reading := self._ask(header)):
                continue
            if not worked(reading):
                self.reading, self._key_header = reading, header
            elif _refuses_key(again := self._ask()):
                self.reading, server.key_headers[api.name] = reading, header
                prober = Prober(server, api, KEY_HEADER)
                prober.readings = self._prober.readings
                prober.conclude(Lacking("refused", f"it takes the key in {header}, and not in {api.key_header}"))
            else:
                self.reading = again
            return

    def is_present(self, control: "ApiProbe | None") -> bool:
        """A broken or busy API counts as present, so that its scenarios show what is wrong."""
        absent = self._proves_absent(control) if control else self.reading.status in ABSENT_STATUSES
        lacking = Lacking("not offered", describe(self.reading)) if absent else None
        self._prober.conclude(lacking, f"the {self.api.name} API")
        return not absent

    def _proves_absent(self, control: "ApiProbe") -> bool:
        if not _looks_absent(self.reading):
            return False
        if not worked(self._prober.send(control.request())) or not _looks_absent(self._ask(self._key_header)):
            return False
        if self.reading.status != 401:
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

    def _ask(self, key_header: str | None = None) -> Reading:
        reading, server = self._prober.send(self.request(key_header)), self.server
        if server.target.reasoning_allowance is None and reading.reply.reasoned:
            server.allowance = DEFAULT_ALLOWANCE
        return reading


def try_apis(server: Server, apis: list[Api], first_only: bool) -> list[ApiProbe]:
    """With `first_only`, the others are tried only if the first does not work."""
    probes = [ApiProbe(server, apis[0])] if first_only else []
    if not any(worked(each.reading) for each in probes):
        with ThreadPoolExecutor() as pool:
            probes += pool.map(lambda api: ApiProbe(server, api), apis[len(probes) :])
    return probes


def _refuses_key(reading: Reading) -> bool:
    """Google does so with 400."""
    return reading.status in (401, 403) or (reading.status == 400 and "api key" in (reading.reply.error or "").lower())


def _looks_absent(reading: Reading) -> bool:
    return reading.status in (401, 403, *ABSENT_STATUSES) or says_unsupported(reading) or is_page(reading)
