"""The mock in a process of its own: for a run that names no server, or behind a gateway."""

import os
import subprocess
import sys
from pathlib import Path

from llmaccept.errors import CannotRun
from llmaccept.mock.settings import MODELS_VARIABLE, UPSTREAM_VARIABLE


class MockProcess:
    """It ends with `stop`, or when this process does, since it exits once its standard input closes."""

    def __init__(self, options: list[str], variables: dict[str, str]) -> None:
        package_parent = str(Path(__file__).parents[2])
        environment = os.environ | {MODELS_VARIABLE: "", UPSTREAM_VARIABLE: ""} | variables
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, [package_parent, os.environ.get("PYTHONPATH")]))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "llmaccept", "mock", "--until-stdin-closes", *options],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=environment,
            start_new_session=True,  # Ctrl-C is for the run, which then stops the mock
        )

    def url(self) -> str:
        """Waits until it listens."""
        line = self._process.stdout.readline().strip() if self._process.stdout else ""
        if not line.startswith("http"):
            raise CannotRun(f"The bundled mock did not start. {line}".rstrip())
        return line

    def stop(self) -> None:
        self._process.kill()
        self._process.communicate()
