"""The agent CLIs that start anew for each job, with their usual tools, and with telemetry, updates and retries off.

Each recipe sets one up in an empty home. It returns the command, its variables, and a function that takes the lines of
its output as JSON and gives the report.
"""

import asyncio
import json
import tempfile
from asyncio.subprocess import DEVNULL
from pathlib import Path

from llmaccept.wire.shape import parse_object
from tests.clients.install import TOOLS, npm_file
from tests.clients.processes import end, start

KEY = "dummy-key"
_CODEX_FEATURES_OFF = (
    "plugins remote_plugin apps daemon_auto_start daemon_updates api_key_model_discovery model_catalog_lookup "
    "unbounded_connection_retries shell_snapshot"
)


class Command:
    def __init__(self, recipe, folder):
        self._recipe = recipe
        self._folder = folder

    async def do(self, job):
        with tempfile.TemporaryDirectory(dir=self._folder, ignore_cleanup_errors=True) as own:
            command, variables, report = self._recipe(job, Path(own) / "home")
            process = await start(command, Path(own), job["folder"], variables, DEVNULL)
            try:
                output = await process.stdout.read()
            finally:
                await asyncio.shield(end(process))
        lines = list(filter(None, map(parse_object, output.splitlines())))
        return report(lines) if lines else {"error": "it wrote nothing"}

    async def close(self):
        pass


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def _of_type(lines, kind):
    return [line for line in lines if line.get("type") == kind]


def claude_code(job, _home):
    def report(lines):
        result = lines[-1]
        if result.get("is_error") is not False:
            return {"error": json.dumps(result)}
        return {"answer": result["result"], "counts": [result["usage"][f"{n}_tokens"] for n in ("input", "output")]}

    off = ["DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING", "DISABLE_AUTOUPDATER"]
    off += [f"CLAUDE_CODE_DISABLE_{name}" for name in ("NONESSENTIAL_TRAFFIC", "OFFICIAL_MARKETPLACE_AUTOINSTALL")]
    variables = {"ANTHROPIC_BASE_URL": job["url"], "ANTHROPIC_API_KEY": KEY, "CLAUDE_CODE_MAX_RETRIES": "0"}
    options = "--output-format json --permission-mode dontAsk --strict-mcp-config --no-session-persistence"
    command = [npm_file("@anthropic-ai/claude-code-linux-*/claude"), "-p", job["ask"], "--model", job["model"]]
    return [*command, *options.split(), "--max-turns", "4"], variables | dict.fromkeys(off, "1"), report


def codex(job, home):
    def report(lines):
        if not (ends := _of_type(lines, "turn.completed")):
            return {"error": json.dumps(lines[-1])}
        items = [line["item"] for line in _of_type(lines, "item.completed")]
        answer = "".join(item["text"] for item in _of_type(items, "agent_message"))
        return {"answer": answer, "counts": [ends[-1]["usage"][f"{n}_tokens"] for n in ("input", "output")]}

    settings = [
        f'model = "{job["model"]}"',
        'model_provider = "local"',
        'approval_policy = "never"',
        'sandbox_mode = "read-only"',
        "check_for_update_on_startup = false",
        "analytics.enabled = false",
        "feedback.enabled = false",
        *(f'otel.{kind}exporter = "none"' for kind in ("", "metrics_", "trace_")),
        *(f"features.{name} = false" for name in _CODEX_FEATURES_OFF.split()),
        "[model_providers.local]",
        'name = "local"',
        f'base_url = "{job["url"]}/v1"',
        'env_key = "LOCAL_KEY"',
        'wire_api = "responses"',
        "request_max_retries = 0",
        "stream_max_retries = 0",
    ]
    write(home / ".codex" / "config.toml", "\n".join(settings))
    program = npm_file("@openai/codex-linux-*/vendor/*/bin/codex")
    return [program, "exec", "--json", "--skip-git-repo-check", "--ephemeral", job["ask"]], {"LOCAL_KEY": KEY}, report


def gemini_cli(job, home):
    def report(lines):
        if lines[-1].get("status") != "success" or _of_type(lines, "error"):
            return {"error": json.dumps(lines[-2:])}
        answer = "".join(line["content"] for line in lines if line.get("role") == "assistant")
        return {"answer": answer, "counts": [lines[-1]["stats"][f"{n}_tokens"] for n in ("input", "output")]}

    general = {"enableAutoUpdate": False, "enableAutoUpdateNotification": False, "retryFetchErrors": False}
    settings = {
        "general": general | {"maxAttempts": 1},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "model": {"maxSessionTurns": 4},
        "tools": {"useRipgrep": False},
    }
    write(home / ".gemini" / "settings.json", json.dumps(settings))
    variables = {"GOOGLE_GEMINI_BASE_URL": job["url"], "GEMINI_API_KEY": KEY}
    variables |= {"GEMINI_CLI_TRUST_WORKSPACE": "true", "GEMINI_CLI_NO_RELAUNCH": "true"}
    program = [str(TOOLS / "bin" / "node"), npm_file(".bin/gemini")]
    return [*program, "-m", job["model"], "-o", "stream-json", "-p", job["ask"]], variables, report
