"""`llmaccept replay`."""

import asyncio
import json
import re
from pathlib import Path
from typing import Any

from llmaccept.client.timed import TimedTransport
from llmaccept.errors import CannotRun
from llmaccept.load.driver import drive
from llmaccept.load.profile import LoadProfile
from llmaccept.load.workload import replayed_request
from llmaccept.quantities import Seconds
from llmaccept.report.folder import Folder
from llmaccept.report.replay import describe_request, record_run
from llmaccept.targets.file import Target
from llmaccept.targets.server import Server
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.apis import Route, is_other_route
from llmaccept.wire.model.exchange import Request

_OWN_FILE = re.compile(r"run_\d{3,}\.(?:raw\.txt|text\.txt|exchange\.json)")


def main(
    payload: Path,
    url: str,
    api_key: str | None,
    api_key_env: str | None,
    output_dir: Path,
    repeat: int,
    concurrency: int,
    stagger_s: float,
    timeout_s: float,
    **settings: Any,
) -> int:
    target = Target(url=url, api_key_env=api_key_env, timeout=Seconds(timeout_s), idle_timeout=Seconds(timeout_s))
    server = Server(target, api_key, exact_path=True)
    api, request = replayed_request(server, payload, settings)
    server.mask.add_credentials(request)
    folder, route = Folder(output_dir), None if is_other_route(request.path) else Route(api, "generate")
    opening = {"url": server.mask.secrets(url), "payload": str(payload), **describe_request(api, request)}
    requests = [Request(request.method, request.path, request.headers, request.body) for _ in range(repeat)]
    names = {id(each): f"run_{index:03d}" for index, each in enumerate(requests)}
    clean: list[bool] = []

    def take(analysis: Analysis) -> None:
        line = record_run(names[id(analysis.exchange.request)], analysis, server, folder)
        clean.append(not (analysis.error or line["first_marker_excerpt"]))
        print(json.dumps(line, ensure_ascii=False), flush=True)

    async def replay() -> None:
        async with TimedTransport(server.endpoint) as client:
            profile = LoadProfile(concurrency, rate=1 / stagger_s if stagger_s else None)
            await drive(lambda each, _queued: client.send(each), requests, profile, take, route=route)

    with folder.locked("replay"):
        _clear(output_dir, payload)
        print(json.dumps(opening | {"repeat": repeat, "concurrency": concurrency}, ensure_ascii=False), flush=True)
        asyncio.run(replay())
    if folder.write_error:
        raise CannotRun(folder.write_error)
    return 0 if all(clean) else 1


def _clear(output_dir: Path, payload: Path) -> None:
    earlier = [path for path in output_dir.iterdir() if _OWN_FILE.fullmatch(path.name)]
    if any(payload.samefile(path) for path in earlier):
        raise CannotRun(f"This replay would replace {payload}. Move that file, or give another --output-dir.")
    for path in earlier:
        path.unlink()
