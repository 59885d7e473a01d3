"""A client's process, with an empty home and none of our variables."""

import asyncio
import os
import signal
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import suppress

from tests.clients.install import PATH

_QUIET = {"DO_NOT_TRACK": "1", "OPENAI_AGENTS_DISABLE_TRACING": "1", "PYDANTIC_AI_NO_BANNER": "1"}
_QUIET |= {"LANGSMITH_TRACING": "false", "LANGCHAIN_TRACING_V2": "false", "OTEL_SDK_DISABLED": "true"}


async def start(command, own_folder, work_folder, variables, stdin):
    for name in ("home", "tmp"):
        (own_folder / name).mkdir(parents=True, exist_ok=True)
    own = {"HOME": str(own_folder / "home"), "TMPDIR": str(own_folder / "tmp"), "PATH": PATH, "LANG": "C.UTF-8"}
    pipes = {"stdin": stdin, "stdout": PIPE, "stderr": DEVNULL, "limit": 1 << 24}
    return await asyncio.create_subprocess_exec(
        *command, cwd=work_folder, env=own | _QUIET | variables, start_new_session=True, **pipes
    )


async def end(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    await process.wait()
