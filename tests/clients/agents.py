"""Running the agent CLIs, each with its usual tools, and with telemetry, updates and retries off.

Each function sets one up in a job's empty home. It returns the command, its variables, and a function that takes the
lines of its output as JSON and gives the report.
"""

import json

from tests.clients.install import TOOLS, npm_file

KEY = "dummy-key"
_CODEX_FEATURES_OFF = (
    "plugins remote_plugin apps daemon_auto_start daemon_updates api_key_model_discovery model_catalog_lookup "
    "unbounded_connection_retries shell_snapshot"
)
_OPENCODE_OFF = "AUTOUPDATE MODELS_FETCH DEFAULT_PLUGINS LSP_DOWNLOAD CLAUDE_CODE EXTERNAL_SKILLS PROJECT_CONFIG"
_OPENCODE_PROVIDERS = {"chat": "openai-compatible", "responses": "openai", "messages": "anthropic"}


def _write(path, text):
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
    _write(home / ".codex" / "config.toml", "\n".join(settings))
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
    _write(home / ".gemini" / "settings.json", json.dumps(settings))
    variables = {"GOOGLE_GEMINI_BASE_URL": job["url"], "GEMINI_API_KEY": KEY}
    variables |= {"GEMINI_CLI_TRUST_WORKSPACE": "true", "GEMINI_CLI_NO_RELAUNCH": "true"}
    program = [str(TOOLS / "bin" / "node"), npm_file(".bin/gemini")]
    return [*program, "-m", job["model"], "-o", "stream-json", "-p", job["ask"]], variables, report


def opencode(job, home):
    def report(lines):
        if errors := _of_type(lines, "error"):
            return {"error": json.dumps(errors)}
        tokens = [line["part"]["tokens"] for line in _of_type(lines, "step_finish")]
        counts = [sum(each[name] for each in tokens) for name in ("input", "output")]
        return {"answer": "".join(line["part"]["text"] for line in _of_type(lines, "text")), "counts": counts}

    provider = {
        "npm": f"@ai-sdk/{_OPENCODE_PROVIDERS[job['api']]}",
        "options": {"baseURL": f"{job['url']}/v1", "apiKey": KEY},
        "models": {job["model"]: {}},
    }
    settings = {"share": "disabled", "enabled_providers": ["local"], "model": f"local/{job['model']}"}
    settings |= dict.fromkeys(("autoupdate", "snapshot", "lsp", "formatter"), False) | {"provider": {"local": provider}}
    # No switch stops it from fetching its plugin package, so that must look done.
    lock = {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}
    _write(home / ".config" / "opencode" / "package-lock.json", json.dumps(lock))
    (home / ".config" / "opencode" / "node_modules").mkdir()
    variables = {"OPENCODE_CONFIG_CONTENT": json.dumps(settings), "npm_config_offline": "true"}
    variables |= {f"OPENCODE_DISABLE_{name}": "1" for name in _OPENCODE_OFF.split()}
    program = npm_file("opencode-linux-*64/bin/opencode")
    return [program, "run", "--pure", "--format", "json", "--title", "job", job["ask"]], variables, report
