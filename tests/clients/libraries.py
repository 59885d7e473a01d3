"""The libraries of one language, which stay loaded from job to job."""

import json
from asyncio.subprocess import PIPE

from tests.clients.install import NPM, PACKAGES, PIP, TOOLS
from tests.clients.processes import end, start
from tests.real import SetupError

PYTHON = (str(PIP / "bin" / "python"), str(PACKAGES / "jobs.py"))
NODE = (str(TOOLS / "bin" / "node"), str(NPM / "jobs.mjs"))


class Libraries:
    def __init__(self, command, folder):
        self._command = command
        self._folder = folder
        self._process = None

    async def do(self, job):
        self._process = self._process or await start(self._command, self._folder, job["folder"], {}, PIPE)
        self._process.stdin.write(json.dumps(job).encode() + b"\n")
        if not (line := await self._process.stdout.readline()):
            raise SetupError(f"{self._command[1]} ended during a job of {job['client']}.")
        return json.loads(line)

    async def close(self):
        if self._process:
            await end(self._process)
        self._process = None
