"""The gateways, from their makers' packages or from conda-forge, at pinned versions."""

import json
import os
import sys

from tests.real.fetch import CACHE, cached, program
from tests.real.process import run_logged


def _from_pypi(name, version, python, *packages):
    """Each has an environment of its own, so that its pins stay out of the project's."""

    def install(folder, log):
        run_logged([python(), "-m", "venv", str(folder)], log)
        run_logged([str(folder / "bin" / "pip"), "install", *(each.format(version) for each in packages)], log)

    return cached(CACHE / f"{name}-{version}", install) / "bin"


def _from_npm(name, package, version, overrides=None):
    def install(folder, log):
        folder.mkdir()
        (folder / "package.json").write_text(
            json.dumps({"dependencies": {package: version}, "overrides": overrides or {}})
        )
        run_logged(["npm", "install", "--ignore-scripts", "--no-audit", "--prefix", str(folder)], log, os.environ)

    return cached(CACHE / f"{name}-{version}", install) / "node_modules" / package


def nginx():
    return program("nginx")


def litellm():
    # Without prisma, a request with no key gets a 500.
    return (
        _from_pypi("litellm-proxy", "1.108.22", lambda: program("python3"), "litellm[proxy]=={}", "prisma") / "litellm"
    )


def portkey():
    # With a later HTTP server, it answers every stream with 500.
    return (
        _from_npm("portkey", "@portkey-ai/gateway", "1.15.2", {"@hono/node-server": "1.13.8"}) / "build/start-server.js"
    )


def claude_code_router():
    return _from_npm("claude-code-router", "@musistudio/claude-code-router", "2.0.0") / "dist/cli.js"


def smg():
    return _from_pypi("smg", "1.13.0", lambda: sys.executable, "smg=={}") / "smg"
