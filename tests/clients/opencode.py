"""OpenCode. It takes seconds to start, so its own server stays up, and each job is a session there, as in its CLI."""

import json
from asyncio.subprocess import DEVNULL

import aiohttp

from tests.clients.agents import KEY, write
from tests.clients.install import npm_file
from tests.clients.processes import end, start
from tests.real.process import free_port

_OFF = "AUTOUPDATE MODELS_FETCH DEFAULT_PLUGINS LSP_DOWNLOAD CLAUDE_CODE EXTERNAL_SKILLS PROJECT_CONFIG"
_PROVIDERS = {"chat": "openai-compatible", "responses": "openai", "messages": "anthropic"}


class OpenCode:
    def __init__(self, folder):
        self._folder = folder
        self._process = None
        self._url = ""

    async def do(self, job):
        if not self._process:
            await self._start(job)
        async with aiohttp.ClientSession(self._url, raise_for_status=True) as http:
            session = await (await http.post("/session", json={"title": "job"})).json()
            path, model = f"/session/{session['id']}/message", {"providerID": job["api"], "modelID": job["model"]}
            await (await http.post(path, json={"model": model, "parts": [{"type": "text", "text": job["ask"]}]})).read()
            said = [each for each in await (await http.get(path)).json() if each["info"]["role"] == "assistant"]
        if errors := [each["info"]["error"] for each in said if each["info"].get("error")]:
            return {"error": json.dumps(errors)}
        answer = "".join(part["text"] for each in said for part in each["parts"] if part["type"] == "text")
        return {"answer": answer, "counts": [sum(e["info"]["tokens"][n] for e in said) for n in ("input", "output")]}

    async def _start(self, job):
        options = {"options": {"baseURL": f"{job['url']}/v1", "apiKey": KEY}, "models": {job["model"]: {}}}
        providers = {api: {"npm": f"@ai-sdk/{name}", **options} for api, name in _PROVIDERS.items()}
        settings = {"share": "disabled", "enabled_providers": list(providers), "provider": providers}
        settings |= dict.fromkeys(("autoupdate", "snapshot", "lsp", "formatter"), False)
        # No switch stops it from fetching its plugin package, so that must look done.
        config = self._folder / "home" / ".config" / "opencode"
        write(config / "package-lock.json", '{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}')
        (config / "node_modules").mkdir(exist_ok=True)
        variables = {"OPENCODE_CONFIG_CONTENT": json.dumps(settings), "npm_config_offline": "true"}
        variables |= {f"OPENCODE_DISABLE_{name}": "1" for name in _OFF.split()}
        port = free_port()
        command = [npm_file("opencode-linux-*64/bin/opencode"), "serve", "--pure", "--port", str(port)]
        self._process, self._url = (
            await start(command, self._folder, job["folder"], variables, DEVNULL),
            f"http://127.0.0.1:{port}",
        )
        async for line in self._process.stdout:
            if b"listening" in line:
                break

    async def close(self):
        if self._process:
            await end(self._process)
        self._process = None
