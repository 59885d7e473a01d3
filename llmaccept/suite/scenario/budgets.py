"""Latency held against a budget, in a scenario."""

from llmaccept.errors import CannotRun
from llmaccept.load.budget import Budget
from llmaccept.load.distribution import Distribution
from llmaccept.load.figures import FIGURES, load_error, untimed_reason
from llmaccept.quantities import counted
from llmaccept.report import plots
from llmaccept.suite.scenario.conversation import Conversation
from llmaccept.suite.scenario.outcomes import Mismatch, NotApplicable, OverBudget
from llmaccept.suite.scenario.remeasuring import measure_until
from llmaccept.verdict.changes import FLOORS
from llmaccept.verdict.results import Stat
from llmaccept.wire.analyze import Analysis

_BLURRED = 0.2  # the share of a median beyond which its uncertainty could hide a slowdown
_UNDELIVERED = "the server had less load than was asked for"


def check_figure(talk: Conversation, figure: str, budget: Budget | None) -> None:
    """Without a budget, the figure is only reported."""
    title, timed = FIGURES[figure].title, _timed(talk)

    def is_clear(values: Distribution) -> bool:
        low, high = values.bounds(50)
        blurs_trend = figure in FLOORS and high - low > max(FLOORS[figure], _BLURRED * high)
        return not blurs_trend and (budget is None or budget.judge(values) is not None)

    values = measure_until(is_clear, talk, timed, figure)
    if not values.size:
        if not talk.prompt.stream and figure != "tokens_per_second":
            raise NotApplicable(f"an unstreamed reply has no {title}")
        talk.doubt(f"the answers are too short, or came too much at once, to have a {title}")
        return
    stat = Stat(values.percentile(50) or 0, values.percentile(95) or 0, values.size, uncertain=values.uncertain(50))
    low, high = values.bounds(50)
    stat.p50_between = (low, high) if low != high else None
    talk.log.latency[figure] = stat
    if values.size > 1:
        talk.log.pictures[title.capitalize()] = plots.distribution(
            values, FIGURES[figure], budget.amount if budget else None
        )
    if budget is None:
        return
    stat.budget, stat.within_budget = f"{budget.statistic} {budget.side} {budget.limit}", budget.judge(values)
    if stat.within_budget is False:
        got = f"{budget.measured(values)}, of {counted(values.size, 'value')}"
        raise OverBudget(f"a {budget.subject} {budget.side} {budget.limit}", got)
    if stat.within_budget is None:
        talk.doubt(f"the client lagged at every try, so the {budget.subject} lies {budget.measured(values)}")
    elif not talk.history.latest.delivered:
        stat.within_budget = None
        talk.doubt(_UNDELIVERED)


def _timed(talk: Conversation) -> list[Analysis]:
    timed = [analysis for analysis in talk.latest if not untimed_reason(analysis)]
    if not timed:
        next(talk.replies())
    for analysis in talk.latest:
        if untimed_reason(analysis) and not analysis.unanswered and analysis not in talk.log.expected_errors:
            talk.usable(analysis)
            filtered = analysis.reply.first.finish == "filter"
            raise Mismatch("tokens to time", "a filter's cut" if filtered else "a reply without any")
    return timed


def check_error_share(talk: Conversation, budget: Budget | None) -> None:
    """A refusal counts even if waiting helped. Errors within the budget fail nothing, unless they break a rule."""
    if not talk.latest:
        raise CannotRun("This step needs a request before it.")
    if budget is None:
        return
    sent = [analysis for analysis in talk.latest if analysis.exchange.ending != "exhausted"]
    errors = [analysis for analysis in talk.log.first_tries(sent) if untimed_reason(analysis)]
    talk.log.expected_errors.update(filter(untimed_reason, sent))
    if sent and not budget.holds(share := 100 * len(errors) / len(sent)):
        talk.focus = next(iter(errors), talk.focus)
        example = f", such as this: {load_error(errors[0])}" if errors else ""
        raise OverBudget(f"errors in {budget.side} {budget.amount:g}%", f"{share:.1f}% of {len(sent)}{example}")
    if not talk.history.latest.delivered:
        talk.doubt(_UNDELIVERED)
