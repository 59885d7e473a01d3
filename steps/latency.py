"""Latency. A scenario with one of these steps runs last and alone."""

from llmaccept.api import Conversation, Duration, step
from llmaccept.errors import CannotRun
from llmaccept.load.budget import ERROR_SHARE, Budget, Side
from llmaccept.load.capacity import DEFAULT_BOUND
from llmaccept.suite.language.arguments import Percentile
from llmaccept.suite.language.budget_names import FigureName, Named, named_budget
from llmaccept.suite.scenario.budgets import check_error_share, check_figure
from llmaccept.suite.scenario.experiments.capacity import check_capacity


@step("the [{percent} ]{figure} (is|are) {side} {limit}", alone=True)
def within_time(
    talk: Conversation, figure: FigureName, side: Side, limit: Duration, percent: Percentile | None = None
) -> None:
    """Then the time to first token is under 500 ms
    Then the 95th percentile time per token is under 50 ms
    Then the median longest gap is under 1 s
    Then the total time is under 10 s
    # Without a percentile, every request counts.
    """
    if figure == "tokens_per_second":
        raise CannotRun("Tokens per second are a plain number.")
    check_figure(talk, figure, Budget(figure, side, limit, percent))


@step("the [{percent} ]tokens (per|a) second (is|are) {side} {limit}", alone=True)
def within_speed(talk: Conversation, side: Side, limit: float, percent: Percentile | None = None) -> None:
    """Then the median tokens per second are at least 20"""
    check_figure(talk, "tokens_per_second", Budget("tokens_per_second", side, limit, percent))


@step("the [{percent} ]{figure} (is|are) within the budget {budget}", alone=True)
def within_budget(talk: Conversation, figure: FigureName, budget: Named, percent: Percentile | None = None) -> None:
    """Then the 95th percentile time to first token is within the budget "first token"
    # The target sets it. If it does not, the figure is measured and reported.
    """
    check_figure(talk, figure, named_budget(talk.server.target, figure, budget, percent))


@step("the share of errors is {side} {percent}[ ]%", alone=True)
def error_share(talk: Conversation, side: Side, percent: float) -> None:
    """Then the share of errors is under 1%
    # Without such a step, any error fails the scenario.
    """
    check_error_share(talk, Budget(ERROR_SHARE, side, percent))


@step("the share of errors is within the budget {budget}", alone=True)
def error_budget(talk: Conversation, budget: Named) -> None:
    '''Then the share of errors is within the budget "errors under load"'''
    check_error_share(talk, named_budget(talk.server.target, ERROR_SHARE, budget))


@step(
    "the server keeps its budgets for at least {users} user[s][[,] trying up to {bound}]",
    alone=True,
    sends=lambda values: 20 * values["users"],
)
def keeps_budgets(talk: Conversation, users: int, bound: int | None = None) -> None:
    """Then the server keeps its budgets for at least 20 users
    Then the server keeps its budgets for at least 20 users, trying up to 64
    # It finds the capacity, up to 512 users unless told, and keeps that as a trend.
    """
    check_capacity(talk, users, max(users, DEFAULT_BOUND) if bound is None else bound)
