"""`llmaccept replay`."""

import asyncio
import json
import re
from pathlib import Path
from typing import Any

from llmaccept.client.timed import TimedTransport
from llmaccept.errors import CannotRun
from llmaccept.load.driver import drive
from llmaccept.load.figures import FIGURES
from llmaccept.load.profile import LoadProfile
from llmaccept.quantities import Seconds
from llmaccept.report.folder import Folder
from llmaccept.targets.file import Target
from llmaccept.targets.server import Server
from llmaccept.userfiles import read_json
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.api import Api
from llmaccept.wire.apis import Route, find_route
from llmaccept.wire.checks.markup import MARKUP, generated_texts, leaks
from llmaccept.wire.fields import MISSING, get_field
from llmaccept.wire.findings import Findings
from llmaccept.wire.model.exchange import Json, Request, encode_exchange
from llmaccept.wire.payloads import unwrap, with_settings

_ORPHAN = re.compile(r'<｜DSML｜ ?parameter name="command" string="true"></｜DSML｜ ?parameter>')
_OWN_FILE = re.compile(r"run_\d{3,}\.(?:raw\.txt|text\.txt|exchange\.json)")
_EXCERPT = 160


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
    api, request = _request(server, payload, settings)
    server.mask.add_credentials(request)
    folder = Folder(output_dir)
    opening = {"url": server.mask.secrets(url), "payload": str(payload), **_describe(api, request)}
    requests = [Request(request.method, request.path, request.headers, request.body) for _ in range(repeat)]
    names = {id(each): f"run_{index:03d}" for index, each in enumerate(requests)}
    clean: list[bool] = []

    def take(analysis: Analysis) -> None:
        line = _record(names[id(analysis.exchange.request)], analysis, server, folder)
        clean.append(not (analysis.error or line["first_marker_excerpt"]))
        print(json.dumps(line, ensure_ascii=False), flush=True)

    async def replay() -> None:
        async with TimedTransport(server.endpoint) as client:
            profile = LoadProfile(concurrency, rate=1 / stagger_s if stagger_s else None)
            await drive(lambda each, _queued: client.send(each), requests, profile, take, route=Route(api, "generate"))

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


def _request(server: Server, payload: Path, settings: dict[str, Any]) -> tuple[Api, Request]:
    body, fitting = unwrap(read_json(payload, dict[str, Any]))
    route = find_route(Request("POST", server.path))
    if not server.path.strip("/") or server.path.endswith("/v1"):
        raise CannotRun("--url must be the full endpoint, such as http://host:8000/v1/messages.")
    if route is None and not fitting:
        raise CannotRun(f"Neither the URL nor {payload} shows which API this is.")
    api = route.api if route else fitting[0]
    path = server.path + ("?alt=sse" if server.endpoint.query.pop("alt", None) == "sse" else "")
    headers = {"content-type": "application/json", **server.headers(api, server.key)}
    if api.keys.also_bearer:
        headers |= server.headers(api, server.key, "authorization")
    return api, with_settings(api, Request("POST", path, headers, body), **settings)


def _describe(api: Api, request: Request) -> Json:
    def setting(name: str, default: Any) -> Any:
        value = get_field(request.body, api.fields[name]) if name in api.fields else MISSING
        return default if value is MISSING else value

    prompt = api.decode_request(request, Findings())
    messages, tools = request.body.get(api.prompt_field), request.body.get("tools")
    return {
        "model": prompt.model or None,
        "messages": len(messages) if isinstance(messages, list) else len(prompt.turns),
        "tools": len(tools) if isinstance(tools, list) else len(prompt.tools),
        "max_tokens": prompt.max_tokens,
        "temperature": setting("temperature", "<server-default>"),
        "top_p": setting("top_p", "<server-default>"),
        "stream": setting("stream", None if "stream" in api.fields else prompt.stream),
    }


def _record(name: str, analysis: Analysis, server: Server, folder: Folder) -> Json:
    """Write a run's files, and return its line."""
    mask, reply, timing = server.mask, analysis.reply, analysis.timing
    masked = mask.exchange(analysis.exchange, reply, is_error=bool(analysis.refusal or analysis.unreadable))
    raw, text = masked.response.body.decode(errors="replace"), reply.first.reasoning + reply.text
    folder.write(folder.root / f"{name}.raw.txt", masked.response.body)
    folder.write(folder.root / f"{name}.text.txt", mask.data(text.encode()))
    folder.write(folder.root / f"{name}.exchange.json", encode_exchange(masked))
    written = "\n".join(text for choice in reply.choices for _, text in generated_texts(choice)) or raw
    written = mask.data(written.encode()).decode()
    # DSML counts even if the payload quotes it: a captured incident often holds an earlier leak in its history.
    found = MARKUP.finditer(written)
    dsml = [match for match in found if "DSML" in match[0]]
    at = next((match.start() for match in dsml or leaks(written, analysis.prompt)), None)
    error = (
        f"HTTP {analysis.status}"
        if analysis.status >= 300
        else analysis.error
        if analysis.refusal or analysis.unreadable
        else ""
    )
    return {
        "name": name,
        "elapsed_s": round((timing.total_ms or 0) / 1000, 3),
        "error": mask.text(error or ""),
        "text_chars": len(text),
        "raw_chars": len(raw),
        "dsml_marker_count": len(dsml),
        "orphan_command_param": _ORPHAN.search(written) is not None,
        "first_marker_excerpt": ""
        if at is None
        else mask.text(written[max(0, at - _EXCERPT) : at + _EXCERPT].replace("\n", "\\n")),
        "findings": [{"rule": f.rule, "level": f.level, "message": mask.text(f.message)} for f in analysis.findings],
        "latency": {name: round(value, 3) for name in FIGURES if (value := getattr(timing, name, None)) is not None},
        "output_tokens": timing.tokens,
    }
