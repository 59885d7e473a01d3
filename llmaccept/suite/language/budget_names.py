"""The figures and budgets that steps name, and the budgets that a target sets."""

from pathlib import Path
from typing import Annotated

from llmaccept.errors import CannotRun, suggestion
from llmaccept.load.budget import ERROR_SHARE, Budget
from llmaccept.load.figures import FIGURES
from llmaccept.suite.language import behave_types
from llmaccept.suite.language.arguments import QUOTED, Kind, unquoted
from llmaccept.suite.language.phrases import find_phrase
from llmaccept.targets.file import Target
from llmaccept.userfiles import plain_name

_BY_TITLE = {plain_name(figure.title): name for name, figure in FIGURES.items()} | {
    "tokens_a_second": "tokens_per_second",
    "time_per_output_token": "tpot_ms",
}
_OF_CAPACITY = {
    "first_token": "ttft_ms",
    "time_per_token": "tpot_ms",
    "longest_gap": "longest_gap_ms",
    "total_time": "total_ms",
}


class BudgetName(str):
    """Its own type, so that the names that scenarios use can be found before a run."""


FigureName = Annotated[
    str, Kind("|".join(title.replace("_", r"\s+") for title in _BY_TITLE), lambda text: _BY_TITLE[plain_name(text)])
]
Named = Annotated[BudgetName, Kind(QUOTED, lambda text: BudgetName(plain_name(unquoted(text))))]


def named_budget(target: Target, figure: str, name: str, percent: float | None = None) -> Budget | None:
    text = next((text for key, text in target.budgets.items() if plain_name(key) == name), None)
    try:
        return None if text is None else Budget.parse(figure, text, percent)
    except ValueError as error:
        raise CannotRun(f'The budget "{name.replace("_", " ")}": {error}.') from None


def budgets_under_load(target: Target) -> tuple[Budget, ...]:
    """Of each figure, its budget under load, or else that for one user."""
    chosen = (
        named_budget(target, figure, f"{name}_under_load", 95) or named_budget(target, figure, name, 95)
        for name, figure in _OF_CAPACITY.items()
    )
    return tuple(filter(None, chosen))


def _budget_of(text: str) -> tuple[str, BudgetName] | None:
    """The figure and the name, if the step names a budget."""
    if "budget" in text.lower() and (phrase := find_phrase(text)) and "budget" in phrase.kinds:
        values = phrase.values(text, None, None, Path())
        if isinstance(values["budget"], BudgetName):
            return values.get("figure", ERROR_SHARE), values["budget"]
    return None


def sets_budget(text: str, target: Target) -> bool:
    """Whether a step writes a budget out, or names one that the target sets."""
    if named := _budget_of(text):
        return named_budget(target, *named) is not None
    return (phrase := find_phrase(text)) is not None and phrase.alone and bool({"side", "users"} & phrase.kinds.keys())


def check_budgets(target: Target, features: list[behave_types.Feature]) -> None:
    """A budget that no scenario uses would never fail, so it is an error."""
    used = set()
    for text in {step.name for feature in features for each in feature.walk_scenarios() for step in each.all_steps}:
        if named := _budget_of(text):
            used.add(named[1].replace("_", " "))
            named_budget(target, *named)
    for name in target.budgets:
        if plain_name(name).replace("_", " ") not in used:
            raise CannotRun(
                f'No scenario uses the budget "{name}".{suggestion(name, sorted(used))}'
                ' The target lists your own folders under "features".'
            )
