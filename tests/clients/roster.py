"""The real clients: what each is called, its APIs, and how it is run."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from tests.clients import agents
from tests.clients.agents import Command
from tests.clients.install import version_of
from tests.clients.libraries import NODE, PYTHON, Libraries
from tests.clients.opencode import OpenCode

_PYTHON, _NODE = partial(Libraries, PYTHON), partial(Libraries, NODE)


def _reading(tool, parameter, **more):
    return lambda name: {"name": tool, "arguments": {parameter: name, **more}}


class RealClient(NamedTuple):
    id: str
    name: str
    package: str
    apis: str
    driver: Callable  # takes a folder, and gives what does the jobs
    call: Callable = _reading("read_note", "name")

    @property
    def version(self):
        return version_of(self.package)

    @property
    def is_agent(self):
        return self.driver not in (_PYTHON, _NODE)

    @property
    def streams(self):
        return (True,) if self.is_agent else (True, False)


def _cat(name):
    return {"name": "exec_command", "arguments": {"cmd": f"cat {name}", "login": False}}


_OPENAI, _EVERY = "chat responses", "chat responses messages gemini"
# fmt: off
CLIENTS = {client.id: client for client in (
    RealClient("claude-code", "Claude Code", "npm:@anthropic-ai/claude-code", "messages",
               partial(Command, agents.claude_code), _reading("Read", "file_path")),
    RealClient("codex", "Codex", "npm:@openai/codex", "responses", partial(Command, agents.codex), _cat),
    RealClient("gemini-cli", "Gemini CLI", "npm:@google/gemini-cli", "gemini",
               partial(Command, agents.gemini_cli), _reading("read_file", "file_path")),
    RealClient("opencode", "OpenCode", "npm:opencode-ai", "chat responses messages",
               OpenCode, _reading("read", "filePath")),
    RealClient("openai-python", "OpenAI Python", "pip:openai", _OPENAI, _PYTHON),
    RealClient("openai-node", "OpenAI Node", "npm:openai", _OPENAI, _NODE),
    RealClient("anthropic-python", "Anthropic Python", "pip:anthropic", "messages", _PYTHON),
    RealClient("anthropic-node", "Anthropic Node", "npm:@anthropic-ai/sdk", "messages", _NODE),
    RealClient("google-genai-python", "Google GenAI Python", "pip:google-genai", "gemini", _PYTHON),
    RealClient("google-genai-node", "Google GenAI Node", "npm:@google/genai", "gemini", _NODE),
    RealClient("vercel-ai", "Vercel AI", "npm:ai", _EVERY, _NODE),
    RealClient("vercel-ai-compatible", "Vercel AI Compatible", "npm:@ai-sdk/openai-compatible", "chat", _NODE),
    RealClient("langchain", "LangChain", "pip:langchain-openai", _OPENAI, _PYTHON),
    RealClient("pydantic-ai", "Pydantic AI", "pip:pydantic-ai-slim", _EVERY, _PYTHON),
    RealClient("openai-agents", "OpenAI Agents", "pip:openai-agents", _OPENAI, _PYTHON),
)}
# fmt: on
