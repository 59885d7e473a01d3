"""The real clients: what each is called, its APIs, and how it is run."""

from collections.abc import Callable
from typing import NamedTuple

from tests.clients import agents
from tests.clients.install import version_of


def _reading(tool, parameter, **more):
    return lambda name: {"name": tool, "arguments": {parameter: name, **more}}


class RealClient(NamedTuple):
    id: str
    name: str
    package: str
    apis: str
    agent: Callable | None = None  # how to set up its CLI; a library has its job in packages/
    call: Callable = _reading("read_note", "name")

    @property
    def version(self):
        return version_of(self.package)

    @property
    def modes(self):
        return (True,) if self.agent else (True, False)


def _cat(name):
    return {"name": "exec_command", "arguments": {"cmd": f"cat {name}", "login": False}}


_OPENAI, _EVERY = "chat responses", "chat responses messages gemini"
# fmt: off
CLIENTS = {client.id: client for client in (
    RealClient("claude-code", "Claude Code", "npm:@anthropic-ai/claude-code", "messages",
               agents.claude_code, _reading("Read", "file_path")),
    RealClient("codex", "Codex", "npm:@openai/codex", "responses", agents.codex, _cat),
    RealClient("gemini-cli", "Gemini CLI", "npm:@google/gemini-cli", "gemini",
               agents.gemini_cli, _reading("read_file", "file_path")),
    RealClient("opencode", "OpenCode", "npm:opencode-ai", "chat responses messages",
               agents.opencode, _reading("read", "filePath")),
    RealClient("openai-python", "OpenAI Python", "pip:openai", _OPENAI),
    RealClient("openai-node", "OpenAI Node", "npm:openai", _OPENAI),
    RealClient("anthropic-python", "Anthropic Python", "pip:anthropic", "messages"),
    RealClient("anthropic-node", "Anthropic Node", "npm:@anthropic-ai/sdk", "messages"),
    RealClient("google-genai-python", "Google GenAI Python", "pip:google-genai", "gemini"),
    RealClient("google-genai-node", "Google GenAI Node", "npm:@google/genai", "gemini"),
    RealClient("vercel-ai", "Vercel AI", "npm:ai", _EVERY),
    RealClient("vercel-ai-compatible", "Vercel AI Compatible", "npm:@ai-sdk/openai-compatible", "chat"),
    RealClient("langchain", "LangChain", "pip:langchain-openai", _OPENAI),
    RealClient("pydantic-ai", "Pydantic AI", "pip:pydantic-ai-slim", _EVERY),
    RealClient("openai-agents", "OpenAI Agents", "pip:openai-agents", _OPENAI),
)}
# fmt: on
