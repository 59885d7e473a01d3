"""What `llmaccept replay` reports: a line about the request, and a line and three files for each run."""

import re
from typing import Any

from llmaccept.load.figures import FIGURES
from llmaccept.report.findings import described
from llmaccept.report.folder import Folder
from llmaccept.targets.server import Server
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.api import Api
from llmaccept.wire.checks.markup import MARKUP, generated_texts, leaks
from llmaccept.wire.fields import MISSING, get_field
from llmaccept.wire.findings import Findings
from llmaccept.wire.model.exchange import Json, Request, encode_exchange

_ORPHAN = re.compile(r'<｜DSML｜ ?parameter name="command" string="true"></｜DSML｜ ?parameter>')
_EXCERPT = 160


def describe_request(api: Api, request: Request) -> Json:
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


def record_run(name: str, analysis: Analysis, server: Server, folder: Folder) -> Json:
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
        "findings": [described(analysis, finding, mask) for finding in analysis.findings],
        "latency": {name: round(value, 3) for name in FIGURES if (value := getattr(timing, name, None)) is not None},
        "output_tokens": timing.tokens,
    }
