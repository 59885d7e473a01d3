"""A server's capacity, as a figure of a scenario."""

from time import monotonic

from llmaccept.errors import CannotRun
from llmaccept.load.budget import ERROR_SHARE, Budget
from llmaccept.load.capacity import CapacitySearch, load_in_words, requests_for, why_too_high
from llmaccept.load.figures import CAPACITY, load_error
from llmaccept.load.profile import LoadProfile
from llmaccept.load.result import LoadResult
from llmaccept.load.workload import made_prompt
from llmaccept.report import plots
from llmaccept.suite.language.budget_names import budgets_under_load, named_budget
from llmaccept.suite.scenario.conversation import Conversation
from llmaccept.suite.scenario.outcomes import NotApplicable, OverBudget
from llmaccept.suite.scenario.placeholders import fill_turn
from llmaccept.verdict.results import Stat
from llmaccept.wire.model.prompt import Turn

MOST_USERS = 2000


def check_capacity(talk: Conversation, users: int, bound: int) -> None:
    """The search begins at `users`, so that those are tried themselves."""
    if not 0 < users <= bound <= MOST_USERS:
        raise CannotRun(f"The users must be at least 1, and the search must go from them up to at most {MOST_USERS:,}.")
    if not (budgets := budgets_under_load(talk.server.target)):
        raise CannotRun('This step needs a budget in the target, such as "first token under load".')
    if not talk.prompt.stream and any(budget.figure != "total_ms" for budget in budgets):
        raise NotApplicable("an unstreamed reply has only a total time")
    errors = named_budget(talk.server.target, ERROR_SHARE, "errors_under_load")
    talk.next.waits = False  # a refusal is an error, however briefly it asks to wait
    search = CapacitySearch(users, bound)
    search.run(lambda load, confirming: _trial(talk, int(load), confirming, budgets, errors))
    talk.log.pictures |= plots.against_load(search)
    capacity, too_high = search.capacity, search.too_high
    if not search.is_unknown:
        stat = Stat(capacity, capacity, len(search.trials), f"at least {users:,}", capacity >= users)
        talk.log.latency[CAPACITY] = stat
    if capacity >= users or too_high is None:
        return
    why = f"at {load_in_words(too_high.load, users=True)}, {why_too_high(too_high)}"
    if search.is_unknown:
        talk.doubt(f"the capacity is unknown: {why}")
        return
    raise OverBudget(f"the budgets kept for {load_in_words(users, users=True)}", f"a capacity of {capacity:,g}: {why}")


def _trial(
    talk: Conversation, users: int, confirming: bool, budgets: tuple[Budget, ...], errors: Budget | None
) -> LoadResult:
    """An overloaded server may refuse or hang. A rule that it breaks still fails the scenario."""
    question = Turn("user", "{mark}: " + made_prompt(0, talk.prompt.max_tokens or 0))
    turns = [*talk.prompt.turns, question]
    count = requests_for(users, confirming)
    requests = [talk.next.generation([fill_turn(turn, "") for turn in turns]) for _ in range(count)]
    result = LoadResult(budgets, most_errors=errors.amount if errors else 0.0)
    started = monotonic()
    for analysis in talk.send_aside(requests, LoadProfile(users)):
        result.record(analysis, load_error(analysis))
        talk.expect_error(analysis)
    result.delivery, result.seconds = talk.delivery, monotonic() - started
    return result
