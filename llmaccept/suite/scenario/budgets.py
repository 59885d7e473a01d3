"""Latency held against a budget, which a scenario writes out or names from the target."""

import re
from pathlib import Path
from typing import Annotated, Any

from llmaccept import quantities
from llmaccept.errors import CannotRun, suggestion
from llmaccept.load.budget import Budget
from llmaccept.load.figures import FIGURES, Distribution, has_no_token, is_filtered, timing_error
from llmaccept.quantities import counted
from llmaccept.report import plots
from llmaccept.suite.language.arguments import QUOTED, Kind, unquoted
from llmaccept.suite.language.phrases import find_phrase
from llmaccept.suite.scenario.conversation import Conversation
from llmaccept.suite.scenario.outcomes import Mismatch, NotApplicable, OverBudget
from llmaccept.suite.scenario.remeasuring import measure_until
from llmaccept.targets.file import Target
from llmaccept.userfiles import plain_name
from llmaccept.verdict.changes import FLOORS
from llmaccept.verdict.results import Stat
from llmaccept.wire.analyze import Analysis

ERROR_SHARE = "errors"
_BLURRED = 0.2  # the share of a median beyond which its doubt could hide a slowdown
_EXHAUSTED = "the client ran out of file descriptors, so the server had less load than was asked for"
_BY_TITLE = {plain_name(figure.title): name for name, figure in FIGURES.items()} | {
    "tokens_a_second": "tokens_per_second",
    "time_per_output_token": "tpot_ms",
}


class BudgetName(str):
    """Its own type, so that the names that scenarios use can be found before a run."""


FigureName = Annotated[
    str, Kind("|".join(title.replace("_", r"\s+") for title in _BY_TITLE), lambda text: _BY_TITLE[plain_name(text)])
]
Named = Annotated[BudgetName, Kind(QUOTED, lambda text: BudgetName(plain_name(unquoted(text))))]


def parse_budget(figure: str, text: str) -> Budget:
    """Raises ValueError."""
    if figure == ERROR_SHARE:
        if not text.strip().endswith("%"):
            raise ValueError(f'"{text}" is not a share such as "1%"')
        return Budget("at most", quantities.number(text.strip().rstrip("%")))
    if FIGURES[figure].unit == "ms":
        return Budget("at most", quantities.milliseconds(text))
    return Budget("at least", quantities.number(re.sub(r"(?i)\s*tokens(?:/s| (?:a|per) second)$", "", text)))


def named_budget(target: Target, figure: str, name: str) -> Budget | None:
    text = next((text for key, text in target.budgets.items() if plain_name(key) == name), None)
    try:
        return None if text is None else parse_budget(figure, text)
    except ValueError as error:
        raise CannotRun(f'The budget "{name.replace("_", " ")}": {error}.') from None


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
    return (phrase := find_phrase(text)) is not None and phrase.alone and "side" in phrase.kinds


def check_budgets(target: Target, features: list[Any]) -> None:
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


def _unanswered(analysis: Analysis) -> bool:
    return bool(analysis.refusal or analysis.unreadable)


def _is_error(analysis: Analysis) -> bool:
    return _unanswered(analysis) or has_no_token(analysis) or is_filtered(analysis)


def check_figure(talk: Conversation, figure: str, percent: float | None, budget: Budget | None) -> None:
    """Without a percentile, every request must be within the budget. Without a budget, the figure is only reported."""
    title, unit = FIGURES[figure]
    timed = _timed(talk)
    percent = percent or (100 if budget is None or budget.side in ("under", "at most") else 1e-6)

    def is_clear(values: Distribution) -> bool:
        low, high = values.bounds(50)
        blurs_trend = figure in FLOORS and high - low > max(FLOORS[figure], _BLURRED * high)
        return not blurs_trend and (budget is None or budget.judge(values.bounds(percent)) is not None)

    values = measure_until(is_clear, talk, timed, figure)
    if not values.size:
        if not talk.prompt.stream and figure != "tokens_per_second":
            raise NotApplicable(f"an unstreamed reply has no {title}")
        talk.doubt(f"the answers are too short, or came too much at once, to have a {title}")
        return
    stat = Stat(values.percentile(50) or 0, values.percentile(95) or 0, values.size, uncertain=values.uncertain(50))
    low, high = values.bounds(50)
    stat.p50_between = (low, high) if low != high else None
    talk.latency[figure] = stat
    if values.size > 1:
        talk.pictures[title.capitalize()] = plots.distribution(values, FIGURES[figure], budget and budget.amount)
    if budget is None:
        return
    which = "median" if percent == 50 else "worst" if percent in (100, 1e-6) else f"p{percent:g}"
    stat.budget = f"{which} {budget.side} {budget.amount:,g} {unit}"
    bounds = values.bounds(percent)
    stat.within_budget = budget.judge(bounds)
    if stat.within_budget is False:
        got = f"{plots.rounded(values.percentile(percent) or 0)} {unit}, of {counted(values.size, 'value')}"
        raise OverBudget(f"a {which} {title} {budget.side} {budget.amount:,g} {unit}", got)
    if stat.within_budget is None:
        between = " and ".join(map(plots.rounded, bounds))
        talk.doubt(f"the client lagged at every try, so the {which} {title} lies between {between} {unit}")
    elif any(analysis.exchange.ending == "exhausted" for analysis in talk.latest):
        stat.within_budget = None
        talk.doubt(_EXHAUSTED)


def _timed(talk: Conversation) -> list[Analysis]:
    timed = [analysis for analysis in talk.latest if not _is_error(analysis)]
    if not timed:
        next(talk.replies())
    for analysis in talk.latest:
        if _is_error(analysis) and not _unanswered(analysis) and id(analysis) not in talk.expected_errors:
            talk.usable(analysis)
            raise Mismatch("tokens to time", "a filter's cut" if is_filtered(analysis) else "a reply without any")
    return timed


def check_error_share(talk: Conversation, budget: Budget | None) -> None:
    """A refusal counts even if waiting helped. Errors within the budget fail nothing, unless they break a rule."""
    if not talk.latest:
        raise CannotRun("This step needs a request before it.")
    if budget is None:
        return
    sent = [analysis for analysis in talk.latest if analysis.exchange.ending != "exhausted"]
    errors = [analysis for analysis in talk.first_tries(sent) if _is_error(analysis)]
    talk.expected_errors.update(id(each) for each in sent if _is_error(each))
    if sent and not budget.holds(share := 100 * len(errors) / len(sent)):
        talk.focus = next(iter(errors), talk.focus)
        example = f", such as this: {timing_error(errors[0])}" if errors else ""
        raise OverBudget(f"errors in {budget.side} {budget.amount:g}%", f"{share:.1f}% of {len(sent)}{example}")
    if len(sent) < len(talk.latest):
        talk.doubt(_EXHAUSTED)
