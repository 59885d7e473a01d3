"""`llmaccept run` itself: the cases that may share the server go to the workers, and then the rest run here."""

from contextlib import closing
from itertools import takewhile

from llmaccept.quantities import counted
from llmaccept.report.progress import progress
from llmaccept.report.terminal import say
from llmaccept.suite.runner.loading import load_runner
from llmaccept.suite.runner.plan import default_paths
from llmaccept.suite.runner.run import SuiteRun
from llmaccept.suite.runner.session import Session
from llmaccept.suite.runner.workers import CRASHED, Workers
from llmaccept.verdict.results import Result


def execute(run: SuiteRun) -> None:
    options, target = run.options, run.load_target()
    paths = options.paths or default_paths(target)
    runner = load_runner(paths)
    server, cases = run.prepare(runner, target)
    say(f"Running {counted(len(cases), 'scenario')} on {run.record.target}: {', '.join(server.apis)}", stderr=True)
    shared = [case for case in cases if not case.alone] if options.jobs > 1 else []
    workers = Workers(min(options.jobs, len(shared)), paths, server, options, run.folder)
    with progress(len(cases), "scenarios") as advance:

        def report(result: Result) -> None:
            run.record.results.append(result)
            run.record.error = CRASHED if result.reason == CRASHED else run.record.error
            advance(result.outcome)

        with workers:
            workers.run(shared, report)
        with closing(Session(runner, server, options, run.folder, report)) as session:
            session.play(takewhile(lambda _: not server.at_ceiling, cases[len(shared) :]))
