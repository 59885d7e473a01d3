"""How each server is started: on loopback, with the same model and context, and making no outside calls."""

import os
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from . import fetch
from .process import Process, check_still_running, free_port, run_logged, running, wait_until_ready

NAMES = ("llamacpp", "ollama")
CONFIG = Path(__file__).parent / "config"
HOST = "127.0.0.1"
KEY = "sk-local-test"
ALIAS = "tiny"
CONTEXT = 2048  # tokens for each request
SLOTS = 4  # requests generated at once


@dataclass(frozen=True)
class Server:
    url: str
    key: str | None


class Servers:
    """Starts each server at most once. They stop when the stack closes."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._started: dict[str, Server] = {}
        self._processes: list[tuple[Process, str, Path]] = []
        self._home = Path(stack.enter_context(TemporaryDirectory(prefix="llmaccept-real-")))

    def start(self, name: str) -> Server:
        if name not in self._started:
            self._started[name] = {"llamacpp": self._llamacpp, "ollama": self._ollama}[name]()
        return self._started[name]

    def check_none_ended(self) -> None:
        """The suite sees only refused connections. The status and the log say why."""
        for process, name, log in self._processes:
            check_still_running(process, name, "during the run", log)

    def _llamacpp(self) -> Server:
        program, model, port = fetch.program("llama-server"), fetch.model(), free_port()
        command = [
            *(program, "--model", str(model), "--alias", ALIAS, "--host", HOST, "--port", str(port), "--api-key", KEY),
            # The context is divided among the slots. A unified cache would let one request take it all.
            *("--ctx-size", str(CONTEXT * SLOTS), "--parallel", str(SLOTS), "--no-kv-unified"),
            # Spinning threads stall each other when the suite needs a core too.
            *("--threads", "1"),
            # The prompt cache can change an answer at temperature 0.
            *("--no-cache-prompt", "--cache-ram", "0"),
            # The model's own template has no tools.
            *("--jinja", "--chat-template-file", str(CONFIG / "tools.jinja")),
            *("--reasoning", "off", "--reasoning-budget", "16", "--no-webui", "--offline"),
        ]
        return Server(self._launch("llamacpp", command, self._env(), port, "/health"), KEY)

    def _ollama(self) -> Server:
        program, model, port = fetch.program("ollama"), fetch.model(), free_port()
        env = self._env(
            OLLAMA_HOST=f"{HOST}:{port}",
            OLLAMA_CONTEXT_LENGTH=str(CONTEXT),  # Ollama multiplies this by the slots itself
            OLLAMA_NUM_PARALLEL=str(SLOTS),
            OLLAMA_KEEP_ALIVE="-1",
            OLLAMA_NO_CLOUD="1",
        )
        url = self._launch("ollama", [program, "serve"], env, port, "/api/version")
        modelfile = self._home / "Modelfile"
        modelfile.write_text(f'FROM "{model}"\n{(CONFIG / "Modelfile").read_text()}', encoding="utf-8")
        log = fetch.LOGS / "ollama-model.log"
        run_logged([program, "create", ALIAS, "--file", str(modelfile)], log, env)
        # An empty prompt loads the model, which the first scenario would otherwise be timed for.
        run_logged([program, "run", ALIAS, ""], log, env)
        return Server(url, None)

    def _env(self, **settings: str) -> dict[str, str]:
        """A bare environment, so that the user's own keys, proxies and models stay out of the run."""
        kept = {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ}
        return {**kept, "HOME": str(self._home), **settings}

    def _launch(self, name: str, command: list[str], env: dict[str, str], port: int, ready_path: str) -> str:
        url, log = f"http://{HOST}:{port}", fetch.LOGS / f"{name}.log"
        process = self._stack.enter_context(running(command, env, log))
        wait_until_ready(process, url + ready_path, log)
        self._processes.append((process, name, log))
        return url
