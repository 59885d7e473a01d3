"""The real clients, from their makers' packages at the versions in `packages/`."""

import hashlib
import json
import os
import re
import shutil
import sys
from pathlib import Path

from tests.real import SetupError
from tests.real.fetch import CACHE, cached
from tests.real.process import run_logged

PACKAGES = Path(__file__).parent / "packages"
NODE_PIN = "26.10"  # the libraries need 22 or later


def _folder(pins):
    return CACHE / f"clients-{hashlib.sha256((PACKAGES / pins).read_bytes()).hexdigest()[:8]}"


TOOLS, NPM, PIP = CACHE / f"nodejs-{NODE_PIN}", _folder("package.json"), _folder("requirements.txt")
PATH = f"{TOOLS / 'bin'}:/usr/bin:/bin"


def install():
    def tools(folder, log):
        if not shutil.which("micromamba"):
            raise SetupError("This needs micromamba, to fetch Node.js and ripgrep from conda-forge.")
        channel = ["--override-channels", "--channel", "conda-forge"]
        run_logged(["micromamba", "create", "-y", "-p", str(folder), *channel, f"nodejs={NODE_PIN}", "ripgrep"], log)

    def npm(folder, log):
        folder.mkdir()
        shutil.copy(PACKAGES / "package.json", folder)
        command = [str(TOOLS / "bin" / "npm"), "install", "--ignore-scripts", "--no-audit", "--prefix", str(folder)]
        run_logged(command, log, os.environ | {"PATH": PATH})

    def pip(folder, log):
        run_logged([sys.executable, "-m", "venv", str(folder)], log)
        run_logged([str(folder / "bin" / "pip"), "install", "-r", str(PACKAGES / "requirements.txt")], log)

    for folder, build in ((TOOLS, tools), (NPM, npm), (PIP, pip)):
        cached(folder, build)
    shutil.copy(PACKAGES / "jobs.mjs", NPM)  # Node.js looks for packages beside the script


def npm_file(pattern):
    """The native programs are in a package for each platform."""
    if not (found := sorted((NPM / "node_modules").glob(pattern))):
        raise SetupError(f"npm installed no {pattern}. The clients are run on Linux only.")
    return str(found[0])


def version_of(package):
    """Such as "npm:openai" or "pip:openai"."""
    registry, _, name = package.partition(":")
    if registry == "npm":
        return json.loads((PACKAGES / "package.json").read_text())["dependencies"][name]
    return re.search(rf"(?m)^{name}(?:\[.*\])?==(.*)$", (PACKAGES / "requirements.txt").read_text())[1]
