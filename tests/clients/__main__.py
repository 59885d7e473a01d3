"""The command line: install the clients, leave the network, run the trials, and compare."""

import argparse
import asyncio
import sys

from llmaccept.verdict.clients import STANDINGS
from llmaccept.wire.apis import APIS
from tests.clients import profiles
from tests.clients.alterations import alterations
from tests.clients.install import install
from tests.clients.roster import CLIENTS
from tests.clients.servers import KNOWN_TOO_STRICT, SERVERS, verdicts_of_run
from tests.clients.stage import SOUND
from tests.clients.trial import run_trials
from tests.real import SetupError
from tests.real.process import isolate


def parse(argv):
    parser = argparse.ArgumentParser(
        prog="python -m tests.clients",
        description="Run the real clients on the mock, sound and altered, and fail where a profile disagrees.",
        epilog="Downloads are kept in $LLMACCEPT_REAL_CACHE (default: ~/.cache/llmaccept-real).",
    )
    parser.add_argument("ids", nargs="*", metavar="CLIENT", help=f"{', '.join(CLIENTS)} (default: all)")
    job = parser.add_mutually_exclusive_group()
    job.add_argument("--write", action="store_true", help="write each profile anew first")
    job.add_argument("--servers", action="store_true", help="judge whole runs on faulty servers instead")
    args = parser.parse_args(argv)
    if unknown := [name for name in args.ids if name not in CLIENTS]:
        parser.error(f"unknown client {unknown[0]!r}: choose from {', '.join(CLIENTS)}")
    return args


async def calibrate(real, write):
    """Returns how many disagreements there are."""
    trials = {}

    async def add(wanted):
        done = await run_trials([(real, *each) for each in wanted])
        trials.update({(api, stream, alteration.name): trial for (_, api, stream, alteration), trial in done})

    places = [(api, stream) for api in real.apis.split() for stream in real.streams]
    await add([(*place, each) for place in places for each in alterations(*place).values()])
    sound = {api: trial for (api, _, name), trial in trials.items() if name == SOUND.name and trial.verdict != "works"}
    found = [f"{api}: its job fails on the sound mock: {trial.why}" for api, trial in sound.items()]
    if not found:
        manners = profiles.profile_from(real, trials).apis.items()
        await add([(api, True, profiles.refusing(APIS[api], name)) for api, each in manners for name in each.traits])
        if write:
            profiles.write(real, profiles.profile_from(real, trials))
        found = list(dict.fromkeys(profiles.disagreements(real, trials)))
    _show(f"{real.name} {real.version}: {len(trials):,} trials, {len(found)} disagreements", found)
    return len(found)


async def judge_run(server, reals):
    """Returns how many verdicts are wrong, but for those that are known to be too strict."""
    said, happened = await verdicts_of_run(server), {}
    wanted = [(real, api, stream, server) for real in reals for api in real.apis.split() for stream in real.streams]
    for (real, api, _, _), trial in sorted(await run_trials(wanted), key=lambda pair: STANDINGS.index(pair[1].verdict)):
        happened.setdefault((real.id, api), trial)
    wrong = {key: trial for key, trial in happened.items() if said[key][0] != trial.verdict}
    harmed = ", ".join(f"{'/'.join(key)} {each.verdict}" for key, each in happened.items() if each.verdict != "works")
    notes = [f"{'/'.join(key)}: {'. '.join(said[key])} It was {t.verdict}: {t.why}" for key, t in wrong.items()]
    _show(f"It {server.name}: {len(happened) - len(wrong)} of {len(happened)} right. {harmed}", notes)
    known = KNOWN_TOO_STRICT.get(server.name, "").split()
    return sum(not ("/".join(key) in known and said[key][0] == "broken") for key in wrong)


def _show(heading, notes):
    print(heading, *notes, sep="\n  ", flush=True)


async def run(args):
    reals = [CLIENTS[id] for id in args.ids or CLIENTS]
    if args.servers:
        return sum([await judge_run(server, reals) for server in SERVERS])
    return sum([await calibrate(real, args.write) for real in reals])


def main(argv):
    args = parse(argv)
    try:
        install()
        isolate("tests.clients", argv)
        return int(asyncio.run(run(args)) > 0)
    except (SetupError, OSError) as error:
        print(error, file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
