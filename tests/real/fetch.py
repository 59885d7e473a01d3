"""The cache of programs and the model. A folder's name holds its version, so a new pin fetches anew."""

import fcntl
import os
import shutil
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from . import SetupError
from .process import run_logged

CACHE = Path(os.environ.get("LLMACCEPT_REAL_CACHE") or "~/.cache/llmaccept-real").expanduser().resolve()
LOGS = CACHE / "logs"

# By program: its package, version and build.
CONDA_PINS = {
    "llama-server": ("llama.cpp", "9222", "cpu*"),
    "ollama": ("ollama", "0.24.0", "cpu*"),
    "nginx": ("nginx", "1.22", "*"),
    "python3": ("python", "3.12", "*"),
}
NEEDS = {"llamacpp": ["llama-server"], "ollama": ["ollama"]}
MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"  # its 135M sibling makes no tool calls


def check_installable(servers: Iterable[str]) -> None:
    """Refuse before any download if a program is absent and cannot be fetched."""
    needed = {name for server in servers for name in NEEDS[server]}
    missing = sorted(name for name in needed if not _installed(name) and not _done(_conda_folder(name)).exists())
    if missing and not shutil.which("micromamba"):
        wanted = ", ".join(missing)
        raise SetupError(f"This needs {wanted}. Install that, or install micromamba so that it can be fetched.")


def program(name: str) -> str:
    """The path of a program: the one on this machine, else the pinned build from conda-forge."""
    if found := _installed(name):
        return str(Path(found).absolute())

    def install(folder: Path, log: Path) -> None:
        channel = ["--override-channels", "--channel", "conda-forge"]
        package = "{}={}.*={}".format(*CONDA_PINS[name])
        run_logged(["micromamba", "create", "--yes", "--prefix", str(folder), *channel, package], log)

    return str(cached(_conda_folder(name), install) / "bin" / name)


def _installed(name: str) -> str | None:
    if name == "python3":
        # Python 3.11 can crash under LiteLLM while it collects garbage: github.com/python/cpython/issues/148891
        return sys.executable if sys.version_info >= (3, 12) else None
    return shutil.which(name)


def model() -> Path:
    """The path of the model as a GGUF file."""

    def convert(folder: Path, log: Path) -> None:
        folder.mkdir()
        run_logged(
            [sys.executable, str(Path(__file__).with_name("to_gguf.py")), MODEL, str(folder / "model.gguf")], log
        )

    return cached(CACHE / Path(MODEL).name, convert) / "model.gguf"


def _conda_folder(name: str) -> Path:
    return CACHE / "-".join(CONDA_PINS[name][:2])


def _done(folder: Path) -> Path:
    return folder / ".complete"


def cached(folder: Path, build: Callable[[Path, Path], None]) -> Path:
    """Build in place and mark it last. Renaming when done would not do: environments hold their own path."""
    LOGS.mkdir(parents=True, exist_ok=True)
    with Path(f"{folder}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # another run may be halfway through the same fetch
        if not _done(folder).exists():
            print(f"Fetching {folder.name} into {CACHE}", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            build(folder, LOGS / f"fetch-{folder.name}.log")
            _done(folder).touch()
    return folder
