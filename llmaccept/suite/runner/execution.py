"""`llmaccept run` itself: the cases that may share the server go to the workers, and then the rest run here."""

from collections.abc import Iterator
from contextlib import closing
from itertools import takewhile

from llmaccept.quantities import counted
from llmaccept.report.progress import progress
from llmaccept.report.terminal import say
from llmaccept.suite.runner.company import Quota, count_as_spent
from llmaccept.suite.runner.loading import load_runner
from llmaccept.suite.runner.matrix import Case
from llmaccept.suite.runner.options import Options
from llmaccept.suite.runner.overlap import find_overlap
from llmaccept.suite.runner.plan import default_paths
from llmaccept.suite.runner.run import SuiteRun
from llmaccept.suite.runner.session import Session
from llmaccept.suite.runner.turns import TimeLeft, Turns
from llmaccept.suite.runner.workers import CRASHED, Workers
from llmaccept.targets.server import Server
from llmaccept.verdict.results import Result

_LEAST_CASES = 8  # fewer would not make up for finding out how far they can overlap


def execute(run: SuiteRun) -> None:
    options, target = run.options, run.load_target()
    paths = options.paths or default_paths(target)
    runner = load_runner(paths)
    server, cases = run.prepare(runner, target)
    spent = server.probe_requests
    shared, limit = _overlap(server, cases, options)
    was_hasty = limit > 1 or server.probe_requests > spent + 1
    at_once = f". Up to {limit} at once." if shared else ""
    where = f"{run.record.target}: {', '.join(server.apis)}"
    say(f"Running {counted(len(cases), 'scenario')} on {where}{at_once}", stderr=True)
    sharing = {case.position for case in shared}
    alone, again = [case for case in cases if case.position not in sharing], list[Case]()
    turns = Turns(shared, limit, by_requests=options.jobs is None)
    time_left = TimeLeft(shared, alone, turns)
    workers = Workers(min(limit, len(shared)), paths, server, options, run.folder)
    with progress(len(cases), "scenarios", time_left=time_left) as advance:

        def report(result: Result) -> None:
            run.record.results.append(result)
            run.record.error = CRASHED if result.reason == CRASHED else run.record.error
            time_left.note(result)
            advance(result.outcome)

        def defer(case: Case) -> None:
            again.append(case)
            time_left.move_to_alone(case)

        with workers:
            workers.run(turns, report, defer)
        quota = Quota(server)
        if again:
            server.forget_unproved()
        if turns.limit < limit:
            quota.wait()
        with closing(Session(runner, server, options, run.folder, report)) as session:
            if was_hasty:
                session.discards = quota.wants_repeat
            session.play(takewhile(lambda _: not server.at_ceiling, _with_repeats(again + alone, session)))


def _with_repeats(cases: list[Case], session: Session) -> Iterator[Case]:
    for case in cases:
        yield case
        if session.discarded:
            count_as_spent(session.discarded, session.server)
            yield case


def _overlap(server: Server, cases: list[Case], options: Options) -> tuple[list[Case], int]:
    """The cases that share the server, and how far. Users' own steps may not expect company, but for `--jobs`."""
    shared = [case for case in cases if not case.alone]
    if (limit := options.jobs) is None:
        is_worth_it = len(shared) >= _LEAST_CASES and not options.show
        shared = [case for case in shared if not case.needs.has_own_steps] if is_worth_it else []
        offered = sum(case.offered for case in shared)
        limit = find_overlap(server, offered // 2) if offered >= _LEAST_CASES else 1
    return (shared, limit) if limit > 1 else ([], 1)
