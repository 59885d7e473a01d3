"""`llmaccept replay`."""

import json
import re
import time
from contextlib import closing
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from llmaccept.client import loop
from llmaccept.client.background import BackgroundClient
from llmaccept.client.retry_after import wait_for
from llmaccept.client.timed import TimedTransport
from llmaccept.errors import CannotRun
from llmaccept.incidents.payload import Payload, api_at, read_payload, request_for
from llmaccept.incidents.shrink import SearchEnd, search
from llmaccept.incidents.smallest import FILES, REPORT, smallest_files
from llmaccept.incidents.trials import Trials, is_turned_away
from llmaccept.load.driver import drive
from llmaccept.load.profile import LoadProfile
from llmaccept.quantities import Seconds, counted
from llmaccept.report.folder import Folder
from llmaccept.report.progress import progress
from llmaccept.report.replay import describe_request, record_run
from llmaccept.report.terminal import say
from llmaccept.targets.file import Target
from llmaccept.targets.server import Server
from llmaccept.wire.analyze import Analysis, analyze
from llmaccept.wire.api import Api
from llmaccept.wire.apis import Route, is_other_route
from llmaccept.wire.model.exchange import Json, Request
from llmaccept.wire.shape import given
from llmaccept.wire.surrogates import without_stand_ins

_OWN_FILE = re.compile(r"run_\d{3,}\.(?:raw\.txt|text\.txt|exchange\.json)")
_SHRINK_REQUESTS = 60


def main(
    payload: Path,
    entry: int | None,
    url: str,
    api_key: str | None,
    api_key_env: str | None,
    output_dir: Path,
    repeat: int,
    concurrency: int,
    stagger_s: float,
    timeout_s: float,
    shrink: bool,
    max_requests: int | None,
    **settings: Any,
) -> int:
    if max_requests and not shrink:
        raise CannotRun("--max-requests is for --shrink.")
    if shrink and (concurrency > 1 or stagger_s):
        raise CannotRun("--shrink sends one request at a time, so it takes no --concurrency or --stagger-s.")
    target = Target(url=url, api_key_env=api_key_env, timeout=Seconds(timeout_s), idle_timeout=Seconds(timeout_s))
    server = Server(target, api_key, exact_path=True)
    captured = read_payload(payload, entry, named := api_at(server))
    if (api := named or next(iter(captured.apis), None)) is None:
        raise CannotRun(f"Neither the URL nor {payload} shows which API this is.")
    request = request_for(server, api, captured, settings)
    server.mask.add_credentials(request)
    opening = {"url": server.mask.secrets(url), "payload": str(payload), **given(entry=captured.entry)}
    opening |= describe_request(api, request) | {"repeat": repeat, "concurrency": concurrency}
    replay = _Replay(server, api, Folder(output_dir))
    with replay.folder.locked("replay"):
        _clear(output_dir, payload, FILES if shrink else ())
        _print(opening)
        if shrink:
            captured.body = request.body
            status = replay.shrink(captured, settings, repeat, max_requests or _SHRINK_REQUESTS * repeat)
        else:
            profile = LoadProfile(concurrency, rate=1 / stagger_s if stagger_s else None)
            status = replay.repeat(without_stand_ins(request), repeat, profile)
    if replay.folder.write_error:
        raise CannotRun(replay.folder.write_error)
    return status


@dataclass
class _Replay:
    server: Server
    api: Api
    folder: Folder

    @property
    def route(self) -> Route | None:
        return None if is_other_route(self.server.path) else Route(self.api, "generate")

    def repeat(self, request: Request, times: int, profile: LoadProfile) -> int:
        requests = [copy(request) for _ in range(times)]
        names = {id(each): f"run_{index:03d}" for index, each in enumerate(requests)}
        clean: list[bool] = []

        def take(analysis: Analysis) -> None:
            line = record_run(names[id(analysis.exchange.request)], analysis, self.server, self.folder)
            clean.append(not (analysis.error or line["first_marker_excerpt"]))
            _print(line)

        async def replay() -> None:
            async with TimedTransport(self.server.endpoint) as client:
                await drive(
                    lambda each, options: client.send(each, replace(options, queued=0)),
                    requests,
                    profile,
                    take,
                    route=self.route,
                )

        loop.run(replay())
        return 0 if all(clean) else 1

    def shrink(self, payload: Payload, settings: dict[str, Any], tries: int, most: int) -> int:
        server, api = self.server, self.api
        whole = {"headers": payload.headers, "query": payload.query, "body": payload.body}
        in_path = {name: value for name, value in settings.items() if name not in api.fields}

        def request_of(parts: Json) -> Request:
            return without_stand_ins(request_for(server, api, Payload(apis=[api], **parts), in_path))

        with closing(BackgroundClient(server.endpoint)) as client, progress(most, "requests") as advance:

            def send(request: Request) -> Analysis:
                analysis = analyze(client.run(lambda transport: transport.send(request)), route=self.route)
                advance("failed" if analysis.error else "answered")
                time.sleep(wait_for(analysis.exchange.response) or 0)
                return analysis

            trials = Trials(api, request_of, send, tries, most)
            first = trials.begin(whole)
            _print(record_run("run_000", first, server, self.folder))
            if is_turned_away(first) and first.status != 503:  # a gateway gives that when a request crashes its server
                raise CannotRun(f"The server does not look at the request: {server.mask.text(first.error or '')}.")
            ending = search(api, trials)
        if trials.smallest is None:
            say(
                f"The request did not fail in {counted(trials.sent, 'run')}, so there is nothing to shrink.",
                stderr=True,
            )
            return 0
        return self._leave_files(first, trials.smallest, trials.sent, ending)

    def _leave_files(self, first: Analysis, smallest: tuple[Json, Analysis], sent: int, ending: SearchEnd) -> int:
        whole, analysis = smallest
        before, after = (len(each.exchange.request.encoded_body() or b"") for each in (first, analysis))
        account = self.server.mask.text(
            f"It was shrunk from {before:,} bytes to {after:,}, in {counted(sent, 'request')}. {ending.sentence}"
        )
        files = smallest_files(self.server, self.api, whole, analysis, account)
        self.folder.replace({self.folder.root / name: data for name, data in files.items()})
        _print({"requests": sent, "bytes_before": before, "bytes": after, "smallest": ending.finished})
        say(account, stderr=True)
        say(f"The bug report is {self.folder.root / REPORT}, and the other files are beside it.", stderr=True)
        return 1


def _print(line: Json) -> None:
    print(json.dumps(line, ensure_ascii=False), flush=True)


def _clear(output_dir: Path, payload: Path, others: tuple[str, ...]) -> None:
    """The `others` stay until new ones take their place."""
    earlier = [path for path in output_dir.iterdir() if _OWN_FILE.fullmatch(path.name) or path.name in others]
    if any(payload.samefile(path) for path in earlier):
        raise CannotRun(f"This replay would replace {payload}. Move that file, or give another --output-dir.")
    for path in earlier:
        if path.name not in others:
            path.unlink()
