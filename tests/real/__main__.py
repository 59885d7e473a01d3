"""The command line: fetch, start, run the suite, stop."""

import argparse
import os
import signal
import sys
from contextlib import ExitStack
from pathlib import Path

from . import SetupError, fetch
from .process import running
from .servers import NAMES, Server, Servers

TARGETS = Path(__file__).parent / "targets"
COULD_NOT_RUN = 2
INTERRUPTED = 130


def parse(argv: list[str]) -> tuple[list[str], bool, list[str]]:
    """The servers named, whether only to serve them, and the options for `llmaccept run`."""
    cut = argv.index("--") if "--" in argv else len(argv)
    parser = argparse.ArgumentParser(
        prog="python -m tests.real",
        usage="%(prog)s [SERVER ...] [--serve] [-- options for llmaccept run]",
        description="Run the suite against real servers on loopback. Reports go to reports/real/SERVER.",
        epilog="Downloads and logs are kept in $LLMACCEPT_REAL_CACHE (default: ~/.cache/llmaccept-real).",
    )
    parser.add_argument("names", nargs="*", metavar="SERVER", help=f"{', '.join(NAMES)} (default: all)")
    parser.add_argument("--serve", action="store_true", help="only start them, print their URLs and wait for Ctrl-C")
    args = parser.parse_intermixed_args(argv[:cut])
    extra = argv[cut + 1 :]
    if unknown := [name for name in args.names if name not in NAMES]:
        parser.error(f"unknown server {unknown[0]!r}: choose from {', '.join(NAMES)}")
    if args.serve and extra:
        parser.error("--serve runs no scenarios, so it takes nothing after --")
    return list(dict.fromkeys(args.names or NAMES)), args.serve, extra


def serve(names: list[str]) -> int:
    with ExitStack() as stack:
        servers = Servers(stack)
        lines = [f"{name} {servers.start(name).url}" for name in names]
        try:
            print(*lines, sep="\n", flush=True)
            signal.pause()
        except KeyboardInterrupt:
            pass
    return 0


def judge(name: str, extra: list[str]) -> int:
    """One server at a time, so that none is timed while another competes for the CPU."""
    try:
        with ExitStack() as stack:
            servers = Servers(stack)
            status = run_suite(name, servers.start(name), extra)
            servers.check_none_ended()
            return status
    except SetupError as error:
        print(error, file=sys.stderr)
        return COULD_NOT_RUN


def run_suite(name: str, server: Server, extra: list[str]) -> int:
    env = {variable: value for variable, value in os.environ.items() if variable != "LLMACCEPT_API_KEY"}
    if server.key:
        env["LLMACCEPT_API_KEY"] = server.key
    command = [sys.executable, "-m", "llmaccept", "run", "--target", str(TARGETS / f"{name}.yaml")]
    with running([*command, "--url", server.url, "--out", f"reports/real/{name}", *extra], env) as suite:
        status = suite.wait()
    return status if status in (0, 1) else COULD_NOT_RUN  # death by a signal is negative, and max() would lose it


def main(argv: list[str]) -> int:
    names, serve_only, extra = parse(argv)
    # SIGINT is listed because a shell's background job starts with it ignored.
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    try:
        fetch.check_installable(names)
        return serve(names) if serve_only else max(judge(name, extra) for name in names)
    except SetupError as error:
        print(error, file=sys.stderr)
        return COULD_NOT_RUN
    except KeyboardInterrupt:
        return INTERRUPTED


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
