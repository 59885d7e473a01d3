"""The command line: install the gateways, leave the network, and run the suite on each of their routes."""

import argparse
import os
import signal
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from llmaccept.userfiles import read_json
from llmaccept.verdict.known import stale_entries
from llmaccept.verdict.results import Run
from tests.gateways.recipes import GATEWAYS, HOST, KEY, PORT, UPSTREAM_PORT
from tests.real import SetupError
from tests.real.fetch import LOGS
from tests.real.process import check_still_running, isolate, running, wait_until_listening

ROUTES = {path.stem: path for path in sorted((Path(__file__).parent / "targets").glob("*.yaml"))}
# The others run @gateway alone, to save time.
WHOLE_CATALOGUE = ("nginx", "litellm-through", "litellm-chat", "portkey-through", "portkey-messages")


def parse(argv):
    cut = argv.index("--") if "--" in argv else len(argv)
    parser = argparse.ArgumentParser(
        prog="python -m tests.gateways",
        usage="%(prog)s [NAME ...] [-- options for llmaccept run]",
        description="Run the suite through real gateways, on the mock. Reports go to reports/gateways/ROUTE.",
        epilog="Downloads and logs are kept in $LLMACCEPT_REAL_CACHE (default: ~/.cache/llmaccept-real).",
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"a gateway, or one of {', '.join(ROUTES)}")
    names = parser.parse_args(argv[:cut]).names
    if unknown := [name for name in names if name not in (*GATEWAYS, *ROUTES)]:
        parser.error(f"unknown gateway or route {unknown[0]!r}")
    wanted = [route for route in ROUTES if route.startswith(tuple(names or GATEWAYS))]
    by_gateway = {name: [route for route in wanted if route.startswith(name)] for name in GATEWAYS}
    return {name: routes for name, routes in by_gateway.items() if routes}, argv[cut + 1 :]


def judge(name, program, routes, extra):
    """With a bare environment, so that the user's own keys and proxies stay out."""
    log = LOGS / f"{name}.log"
    with TemporaryDirectory(prefix="llmaccept-gateway-") as home:
        command, variables = GATEWAYS[name][1](program, Path(home))
        bare = {"PATH": os.environ["PATH"], "HOME": home, "TMPDIR": home, "DO_NOT_TRACK": "1"}
        with running(list(map(str, command)), bare | variables, log) as process:
            wait_until_listening(process, PORT, log)
            statuses = [run_suite(route, extra) for route in routes]
            check_still_running(process, name, "during the run", log)
    return max(statuses)


def run_suite(route, extra):
    """A run of some tags does not mind a known failure that fails to show, but here each one must."""
    out, started = Path("reports/gateways") / route, time.monotonic()
    selection = [] if route in WHOLE_CATALOGUE else ["--tags", "@gateway"]
    command = [sys.executable, "-m", "llmaccept", "run", "--target", ROUTES[route], "--url", f"{HOST}:{PORT}"]
    command += ["--upstream", UPSTREAM_PORT, "--out", out, "--no-allure", "--jobs", 4, *(extra or selection)]
    with running(list(map(str, command)), os.environ | {"LLMACCEPT_API_KEY": KEY}) as suite:
        status = suite.wait()
    missed = [] if extra else stale_entries(read_json(out / "results.json", Run), None)
    print(*(f"{route} no longer shows {entry.title}." for entry in missed), sep="\n")
    print(f"{route}: {time.monotonic() - started:.0f} s\n", flush=True)
    return max(status, bool(missed)) if status in (0, 1) else 2


def main(argv):
    routes, extra = parse(argv)
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    try:
        programs = {name: GATEWAYS[name][0]() for name in routes}
        isolate("tests.gateways", argv)
        return max([judge(name, programs[name], routes[name], extra) for name in routes])
    except (SetupError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
