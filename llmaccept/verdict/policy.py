"""What blocks acceptance. Where the user may accept a fact, its sentence says how."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from llmaccept.quantities import counted
from llmaccept.targets.gaps import API_ITSELF, CONTEXT, SUBJECTS, Gap
from llmaccept.verdict.changes import Trend
from llmaccept.verdict.clients import ClientVerdict, broken_clients, names_of
from llmaccept.verdict.coverage import gaps, listed, seen_to_work
from llmaccept.verdict.exercises import ANSWERS, CHOSEN_CALLS, EXERCISES, FORCED_CALLS
from llmaccept.verdict.history import Night, clients_that_worked, expected, last_full_night
from llmaccept.verdict.known import stale_entries, unaccepted
from llmaccept.verdict.results import Result, Run
from llmaccept.wire import rules
from llmaccept.wire.capabilities import CAPABILITIES

_MOST_NAMED = 3
_NEVER_SEEN = "No {what} were seen on {places}."
_SHORTFALLS = {  # by exercise, or else by rule
    ANSWERS: "No question got an answer or a call on {places}. If the model reasons for long, raise "
    '"reasoning_allowance".',
    FORCED_CALLS: "No tool call with arguments was seen on {places}, though calls were forced. If the server makes "
    'none, set "has: {{tools: false}}".',
    CHOSEN_CALLS: "The model chose no tool call with arguments on {places}, though it did in an earlier run.",
    rules.RUN_UNJUDGED.id: "{scenarios} of your own could not be judged on any API: {places}.",
    rules.RUN_BUDGET.id: "A budget is set, and was not judged: {places}.",
}


class Blockers(NamedTuple):
    """All that keeps a run from being accepted."""

    results: list[Result]
    run_reasons: list[str]  # those that no single result gives
    breaking: list[Result]  # those that block only through a client that they break


def blockers(run: Run, nights: list[Night], trends: list[Trend], clients: list[ClientVerdict]) -> Blockers:
    """A run is accepted if there is none."""
    run_reasons = list(_unfinished(run))
    judged = any(result.judged for result in run.results)
    if not run_reasons or judged:
        run_reasons += _client_reasons(run, nights, clients)
    if not judged and not run_reasons:
        commonest = Counter(result.reason.rstrip(".") for result in run.results).most_common(1)
        run_reasons.append(f"No scenario was judged{''.join(f': {reason}' for reason, _ in commonest)}.")
    if run.results:
        run_reasons += [*_losses(run, nights), *_lacking_evidence(run, nights)]
    if run.full and judged:
        run_reasons += _unjudged_promises(run)
        stale = stale_entries(run, last_full_night(nights))
        run_reasons += [f"The known failure {entry.title} no longer shows: remove this entry." for entry in stale]
    if run.block_on_slowdown:
        run_reasons += [trend.describe() for trend in trends if trend.slower is not False][:1]
    causes = (result for each in blocking_clients(run, nights, clients) for result, _ in each.new_causes)
    breaking = {result.key: result for result in causes if not result.blocks(run.strict)}
    return Blockers([result for result in run.results if result.blocks(run.strict)], run_reasons, [*breaking.values()])


def _unfinished(run: Run) -> Iterator[str]:
    yield from dict.fromkeys(filter(None, [run.error, run.write_error]))
    if not run.finished:
        yield "The run is incomplete: it is still going, or it was killed."
    if run.interrupted:
        yield "The run was interrupted, so it is incomplete."
    if run.merged and run.missing_shards:
        yield f"Shard {', '.join(map(str, run.missing_shards))} of {run.shard_count} is missing."


def blocking_clients(run: Run, nights: list[Night], clients: list[ClientVerdict]) -> list[ClientVerdict]:
    """The broken ones. That the server lacks an API or tools blocks only a named client, as a loss blocks by itself."""
    worked = clients_that_worked(nights)
    return [
        each
        for each in broken_clients(clients)
        if (each.client.named and not each.causes)
        or (each.new_causes and (each.client.named or run.strict or each.key in worked))
    ]


def _client_reasons(run: Run, nights: list[Night], clients: list[ClientVerdict]) -> Iterator[str]:
    blocking = blocking_clients(run, nights, clients)
    for each in (each for each in blocking if each.client.named):
        yield f"{names_of([each], clients)[0]} is broken. {each.reason}"
    # Where a scenario blocks anyway, its failure is the cause.
    lost = [e for e in blocking if not e.client.named and not any(r.blocks(run.strict) for r, _ in e.new_causes)]
    if lost:
        names, why = listed(names_of(lost, clients), "and"), "--strict forbids" if run.strict else "used to work"
        yield f'Broken clients: {names}, which {why}. To accept that, run "llmaccept known".'
    if run.missing_shards or run.cut_short or run.error or ((run.selection or run.suite) and not run.by_client):
        return  # the target's clients are for its full runs to judge
    in_run = {each.client.id for each in clients if each.has_api}
    for each in (each for each in clients if each.client.named and each.standing == "unjudged"):
        if each.has_api or each.client.id not in in_run:
            yield f"{names_of([each], clients)[0]} is unjudged. {each.reason}"


def _losses(run: Run, nights: list[Night]) -> Iterator[str]:
    had, lost = expected(run, nights), dict[str, dict[str, Gap]]()
    for api in sorted(api for api, subject in had if subject == API_ITSELF and api not in run.apis):
        remedy = f'To accept that, set "apis: [{", ".join(run.apis)}]" in the target.'
        yield f"The {api} API was there before, and is missing now. {remedy}"
    for (api, subject), gap in gaps(run).items():
        if (api, subject) in had and subject != API_ITSELF:
            lost.setdefault(subject, {})[api] = gap
    for subject, by_api in lost.items():
        setting = f"has: {{{subject}: false}}"
        if subject == CONTEXT:
            setting = "context_size"
        elif run.selection or any(name == subject and api not in by_api for api, name in had):
            setting = f"per_api: {{{', '.join(f'{api}: {{{setting}}}' for api in by_api)}}}"
        gap = next(iter(by_api.values()))
        opening = f"An earlier run covered {SUBJECTS[subject]} on {listed(list(by_api), 'and')}"
        if gap.unproved:
            yield f'{opening}. Now {gap.reason}. If the server works and is meant to lack that, set "{setting}".'
        else:
            yield f'{opening}, but now {gap.reason}. To accept that, set "{setting}" in the target.'


def _lacking_evidence(run: Run, nights: list[Night]) -> Iterator[str]:
    """Where a scenario blocks anyway, its failure is the cause."""
    places: dict[tuple[str, str], list[str]] = {}
    for shortfall in unaccepted(run, nights):
        if not any(result.blocks(run.strict) for result in shortfall.results):
            places.setdefault((shortfall.rule, shortfall.exercise), []).append(shortfall.place.rstrip("."))
    for (rule, exercise), each in places.items():
        more = f"; and {len(each) - _MOST_NAMED:,} more" if len(each) > _MOST_NAMED else ""
        fact = _SHORTFALLS.get(exercise or rule, _NEVER_SEEN).format(
            places="; ".join(each[:_MOST_NAMED]) + more,
            scenarios=counted(len(each), "scenario"),
            what=exercise and EXERCISES[exercise].title,
        )
        yield f'{fact} To accept that, run "llmaccept known", which adds the rule {rule} to the target.'


def _unjudged_promises(run: Run) -> Iterator[str]:
    if run.suite or any(client.named for client in run.clients):
        return  # only the whole catalogue promises to try everything
    judged, working = {result.api for result in run.results if result.judged}, seen_to_work(run)
    yield from (f"No scenario was judged on the {api} API." for api in run.apis if api not in judged)
    for name in (name for name in run.capabilities if name not in working):
        title = CAPABILITIES[name].title if name in CAPABILITIES else name
        yield f"The target declares {title}, but no scenario could judge that."
