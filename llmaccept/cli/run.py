"""`llmaccept run`."""

from pathlib import Path
from typing import Any

from llmaccept.errors import CannotRun
from llmaccept.mock.faults import find_fault
from llmaccept.quantities import counted
from llmaccept.report.folder import Folder
from llmaccept.report.publish import publish_failure
from llmaccept.report.terminal import say
from llmaccept.suite.runner.estimate import estimate
from llmaccept.suite.runner.execution import execute
from llmaccept.suite.runner.loading import load_runner
from llmaccept.suite.runner.options import Options
from llmaccept.suite.runner.plan import Plan, default_paths, last_failures
from llmaccept.suite.runner.run import SuiteRun
from llmaccept.targets.file import TargetArgs
from llmaccept.verdict.causes import by_scenario
from llmaccept.wire.apis import APIS


def main(
    target: Path | None,
    url: str | None,
    model: str | None,
    apis: tuple[str, ...],
    api_key_env: str | None,
    upstream: str | None,
    no_allure: bool,
    dry_run: bool,
    **settings: Any,
) -> int:
    target_args = TargetArgs(target, url, model, apis, api_key_env, upstream)
    options = Options(target_args, allure_page=not no_allure, **settings)
    if options.rerun_failed:
        last_failures(options)  # before the last report is cleared away
    if dry_run:
        return _list_cases(options)
    run = SuiteRun(options)
    try:
        execute(run)
    except CannotRun as error:
        run.record.error = str(error)
    except KeyboardInterrupt:
        run.record.interrupted = True
    except SystemExit:
        run.record.error = "A step or its module ended the program."
    except Exception as error:  # a bug of ours must not lose the results so far
        run.record.error = f"llmaccept itself failed: {type(error).__name__}: {error}"
        run.finish()
        raise
    return run.finish()


def note_usage_error(out: Path, message: str, words: list[str]) -> None:
    if "--dry-run" not in words:
        with (folder := Folder(out)).locked():
            publish_failure(folder, message)


def _list_cases(options: Options) -> int:
    if options.fault:
        find_fault(options.fault)
    target = options.target_args.load()
    runner = load_runner(options.paths or default_paths(target))
    cases = Plan(runner, target, options).cases(target.apis or list(APIS))
    say("\n".join(f"{name}  [{', '.join(places)}]" for name, places in by_scenario([c.key for c in cases]).items()))
    cost = estimate(cases)
    left_out = (
        "reasoning, the oversized prompts and plain Behave steps"
        if cost.unknown_steps
        else "reasoning and the oversized prompts"
    )
    say(f"About {_rounded(cost.requests):,} requests and {_rounded(cost.tokens):,} tokens, without {left_out}.")
    guess = "" if target.apis or target.url is None else ", if the server offers every API"
    say(f"{counted(len(cases), 'scenario')} would run{guess}. Nothing was sent.", "bold")
    return 0


def _rounded(count: int) -> int:
    """To two figures."""
    return round(count, 2 - len(str(count)))
