"""How each gateway is started. Each recipe gets its program and an empty home, and gives a command and its variables.

They run where there is only loopback, so the ports are fixed.
"""

import json
from pathlib import Path

from tests.gateways import install

CONFIG = Path(__file__).parent / "config"
HOST, PORT, UPSTREAM_PORT = "127.0.0.1", 19510, 19502
KEY, UPSTREAM_KEY = "sk-gateway-5e1d9b3a", "sk-behind-7c2f8d4e6a10"


def nginx(program, home):
    return [program, "-p", home, "-e", "stderr", "-c", CONFIG / "nginx.conf"], {}


def litellm(program, _home):
    # It downloads each of these at its start unless told to use its bundled copy.
    bundled = ("MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "BLOG_POSTS", "POLICY_TEMPLATES", "AUTOROUTER_PRESETS")
    variables = {f"LITELLM_LOCAL_{name}": "True" for name in bundled}
    variables |= {"GATEWAY_KEY": KEY, "UPSTREAM_KEY": UPSTREAM_KEY, "HF_HUB_OFFLINE": "1"}
    variables["LITELLM_MODE"] = "PRODUCTION"  # or it reads any .env file above it
    return [program, "--config", CONFIG / "litellm.yaml", "--host", HOST, "--port", PORT], variables


def portkey(program, _home):
    return ["node", program, f"--port={PORT}", "--headless"], {}


def claude_code_router(program, home):
    upstream = f"http://{HOST}:{UPSTREAM_PORT}/v1/chat/completions"
    provider = {"name": "mock", "api_base_url": upstream, "api_key": UPSTREAM_KEY, "models": ["mock-inference"]}
    settings = {"HOST": HOST, "PORT": PORT, "APIKEY": KEY, "LOG": False, "NON_INTERACTIVE_MODE": True}
    settings |= {"Providers": [provider], "Router": {"default": "mock,mock-inference"}}
    (home / ".claude-code-router").mkdir()
    (home / ".claude-code-router" / "config.json").write_text(json.dumps(settings))
    return ["node", program, "start"], {}


def smg(program, _home):
    options = f"--host {HOST} --port {PORT} --prometheus-host {HOST} --prometheus-port {PORT + 1} --backend vllm"
    options += f" --worker-urls http://{HOST}:{UPSTREAM_PORT} --api-key {KEY} --disable-tokenizer-autoload"
    return [program, "launch", *options.split()], {}


GATEWAYS = {
    recipe.__name__.replace("_", "-"): (getattr(install, recipe.__name__), recipe)
    for recipe in (nginx, litellm, portkey, claude_code_router, smg)
}
