"""What a run will do, worked out and checked before any request is sent."""

import hashlib
import re
from collections.abc import Callable
from pathlib import Path

from behave.tag_expression import make_tag_expression
from behave.tag_expression.parser import TagExpressionError

from llmaccept.errors import CannotRun, suggestion
from llmaccept.profiles.roster import Roster
from llmaccept.report.folder import Folder
from llmaccept.suite.language import behave_types
from llmaccept.suite.language.budget_names import check_budgets
from llmaccept.suite.language.client_names import check_clients
from llmaccept.suite.language.gherkin import Checker, shown
from llmaccept.suite.runner.loading import CATALOGUE, in_catalogue, locate, read_features
from llmaccept.suite.runner.matrix import GATEWAY, LAST, Case, expand
from llmaccept.suite.runner.named_clients import needed_by
from llmaccept.suite.runner.options import Options
from llmaccept.targets.file import Target
from llmaccept.userfiles import read_json
from llmaccept.verdict.known import same_name
from llmaccept.wire.apis import APIS


def default_paths(target: Target) -> tuple[str, ...]:
    return (str(CATALOGUE), *target.features)


class Plan:
    """The checked features, and which of their cases are selected. Making one raises CannotRun."""

    def __init__(self, runner: behave_types.Runner, target: Target, options: Options) -> None:
        self.options = options
        self.features: list[behave_types.Feature] = list(runner.features)
        self.roster = options.roster(target)
        self._wanted = _filter(options)
        self._has_upstream = target.upstream is not None
        Checker(runner.step_registry).check(self.features)
        check_clients(self.roster, self.features)
        if target.budgets or any(entry.scenario for entry in target.known):
            every_feature = self.features + (read_features(default_paths(target)) if options.paths else [])
            check_budgets(target, [each for each in every_feature if not self._lacks_upstream(each)])
            _check_known(target, every_feature, self.roster)
        self.selected(target.apis or list(APIS))
        self.suite, self.selection = _describe(options, target)

    def selected(self, apis: list[str], may_be_empty: bool = False) -> list[Case]:
        """The cases of all shards. Those that need a quiet server come last."""
        cases = list(filter(self._wanted, expand(self.features, apis, self.roster.clients)))
        if cases and not (cases := [case for case in cases if not self._lacks_upstream(case.scenario.feature)]):
            raise CannotRun("The @gateway scenarios need the mock behind the server. Give --upstream PORT.")
        if self.roster.named:
            # If the server lacks their APIs, the run goes on to say so.
            cases = needed_by(self.roster, cases)
            if not cases and not any(client.api.name in apis for client in self.roster.wanted) and may_be_empty:
                return []
        if not cases:
            used = ", ".join(dict.fromkeys(client.api.name for client in self.roster.wanted if self.roster.named))
            advice = f" The clients that are named use {used}." if used else ""
            raise CannotRun(f"No scenario matches the selection on {', '.join(apis)}.{advice}")
        cases.sort(key=lambda case: (LAST in case.tags, case.alone))
        return cases

    def _lacks_upstream(self, feature: behave_types.Feature) -> bool:
        """The catalogue's features for gateways are then no part of it."""
        return not self._has_upstream and GATEWAY in feature.tags and in_catalogue(feature.filename)

    def cases(self, apis: list[str]) -> list[Case]:
        index, count = self.options.shard or (1, 1)
        return [case for case in self.selected(apis, may_be_empty=True) if count == 1 or case.shard(count) == index]

    def digest(self) -> str:
        """Of every selected scenario and its steps, in whichever shard."""
        scenarios = {(case.feature, case.name): case.scenario for case in self.selected(list(APIS))}
        steps = [
            (name, step.name, str(step.text), [row.cells for row in step.table or ()])
            for name in sorted(scenarios)
            for step in scenarios[name].all_steps
        ]
        return hashlib.sha256(repr(steps).encode()).hexdigest()[:16]


def last_failures(options: Options) -> set[str]:
    path = Folder(options.out).failures
    if not path.exists() or not (failures := read_json(path, set[str])):
        raise CannotRun(f"The last run in {options.out} left no failure to repeat.")
    return failures


def _filter(options: Options) -> Callable[[Case], bool]:
    try:
        expressions = [make_tag_expression(text) for text in options.tags]
    except (TagExpressionError, ValueError) as error:
        raise CannotRun(f"Cannot read the tags: {str(error).splitlines()[0]}") from None
    names = re.compile("|".join(options.names))
    failures = last_failures(options) if options.rerun_failed else None
    return lambda case: (
        not case.scenario.should_skip  # as Behave marks what a `file:line` leaves out
        and all(expression.check(case.tags) for expression in expressions)
        and bool(names.search(case.name))
        and (failures is None or case.key in failures)
    )


def _describe(options: Options, target: Target) -> tuple[str, str]:
    """Which suite this is, for its history, and what narrows it."""
    named = locate(options.paths)
    files, catalogue = {Path(each.filename) for each in named}, set(CATALOGUE.glob("*.feature"))
    default = {Path(each.filename) for each in locate(default_paths(target))} if named else files
    part_of_catalogue = bool(files) and files < catalogue
    narrowing = {
        f"tags {' and '.join(options.tags)}": options.tags,
        "some names": options.names,
        "some clients": options.clients,
        "some lines": any(each.line for each in named),
        "some files": part_of_catalogue,
        "the last failures": options.rerun_failed,
        "some APIs": options.target_args.apis and (options.target_args.target or target.url is None),
    }
    own = files != default and not part_of_catalogue
    suite = " ".join(sorted(shown(Path(path)) for path in options.paths)) if own else ""
    return suite, ", ".join(name for name, used in narrowing.items() if used)


def _check_known(target: Target, features: list[behave_types.Feature], roster: Roster) -> None:
    names = {name for case in expand(features, list(APIS), roster.clients) for name in (case.name, case.outline)}
    for entry in target.known:
        if entry.scenario and not any(same_name(entry.scenario, name) for name in names):
            raise CannotRun(
                f'A known failure names the scenario "{entry.scenario}", but there is none.'
                f'{suggestion(entry.scenario, names)} The target lists your own folders under "features".'
            )
