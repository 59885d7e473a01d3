"""A verdict for each client on each of its APIs, from its tool turn, its traits and the findings that harm it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from llmaccept.targets.gaps import API_ITSELF, Gap
from llmaccept.verdict.coverage import gaps, listed
from llmaccept.verdict.results import ClientEntry, Result, Run, ScenarioFinding
from llmaccept.wire import rules

Standing = Literal["broken", "degraded", "unjudged", "works"]
STANDINGS: tuple[Standing, ...] = ("broken", "degraded", "unjudged", "works")
Shown = tuple[Result, ScenarioFinding]
_ABSENT = ("not offered", "refused")
_LEFT_OUT = "The run left out"
_SENTENCES = {  # the rule that names a cause best is first
    rules.TRAIT_REFUSED.id: "The server refuses a request with {field}.",
    rules.CLIENT_REFUSED.id: "The server refuses its {request}: {got}.",
    rules.CLIENT_TOO_LARGE.id: "The context is too small: {message}.",
    rules.TRAIT_DROPPED.id: "The server drops {field} on the way to the model.",
    rules.CLIENT_DROPPED.id: "Part of its request does not reach the model: {message}.",
}
_MAY_GET_BY = "After a 4xx status it asks again without that, and may get by."
_OTHER_SENTENCE = "A reply breaks the rule {rule}: {message}."


@dataclass
class ClientVerdict:
    """How one client fares on one API."""

    client: ClientEntry
    standing: Standing
    reason: str = ""
    causes: list[Shown] = field(default_factory=list)  # the findings that break or degrade it
    has_api: bool = True  # the server offers it, and the run has it

    @property
    def key(self) -> str:
        return f"{self.client.id} {self.client.api}"

    @property
    def was_tried(self) -> bool:
        """Or at least asked for. The others are worth no line of their own."""
        return self.client.named or not self.reason.startswith(_LEFT_OUT)

    @property
    def new_causes(self) -> list[Shown]:
        return [(result, finding) for result, finding in self.causes if not finding.known]


def client_verdicts(run: Run) -> list[ClientVerdict]:
    lacking, by_api = gaps(run), dict[str, list[Result]]()
    for result in run.results:
        by_api.setdefault(result.api, []).append(result)
    verdicts = []
    for client in run.clients:
        if client.api in run.apis:
            verdicts.append(_verdict(run, client, by_api.get(client.api, [])))
        elif (client.api, API_ITSELF) in lacking:
            verdicts.append(ClientVerdict(client, "broken", f"The server has no {client.api} API.", has_api=False))
        else:
            verdicts.append(ClientVerdict(client, "unjudged", f"{_LEFT_OUT} the {client.api} API.", has_api=False))
    return verdicts


def _verdict(run: Run, client: ClientEntry, results: list[Result]) -> ClientVerdict:
    shown = [(result, finding) for result in results for finding in result.findings]
    if causes := _best_first([each for each in shown if client.id in each[1].breaks]):
        refused = {finding.field for _, finding in causes if finding.rule == rules.TRAIT_REFUSED.id}
        hope = f" {_MAY_GET_BY}" if refused and refused <= set(client.does_without) else ""
        return ClientVerdict(client, "broken", _sentence(causes[0][1]) + hope, causes)
    turns = [result for result in results if result.tool_turn_of == client.id]
    apart = {name: [result for result in results if name in result.traits] for name in client.traits_apart}
    needed = [*turns, *(result for each in apart.values() for result in each)]
    if gap := next((each.gap for each in needed if each.gap and each.gap.cause in _ABSENT), None):
        return ClientVerdict(client, "broken", _as_sentence(gap.reason))
    if doubt := next(_doubts(client, results, turns, apart), ""):
        return ClientVerdict(client, "unjudged", _as_sentence(doubt))
    if causes := _best_first([each for each in shown if client.id in each[1].degrades]):
        return ClientVerdict(client, "degraded", _sentence(causes[0][1]), causes)
    notes = ["its token limit, under a token ceiling"] if run.has_ceiling else []
    if client.opening_tokens and not run.context_size and not client.named:
        notes.append("the size of its opening request, as the context size is unknown")
    return ClientVerdict(client, "works", f"Not tried: {listed(notes, 'and')}." if notes else "")


def _doubts(
    client: ClientEntry, results: list[Result], turns: list[Result], apart: dict[str, list[Result]]
) -> Iterator[str]:
    """Why "works" would lack evidence."""
    for stream in client.streams:
        if not (tried := [result for result in turns if result.stream == stream]):
            yield f"{_LEFT_OUT} its tool turn, which is in the catalogue under @each-client"
        elif not any(result.judged and not result.doubted for result in tried):
            yield f"its tool turn proved nothing: {tried[0].doubted or tried[0].reason}"
    if set(client.traits) - {name for result in results if result.outcome != "error" for name in result.traits}:
        yield f"{_LEFT_OUT} some of its traits"
    for name, tried in apart.items():
        if not any(result.judged or _too_costly(result.gap) for result in tried):
            yield f"a request with {name} proved nothing: {tried[0].reason}"


def _too_costly(gap: Gap | None) -> bool:
    return gap is not None and gap.cause == "left out"


def _best_first(causes: list[Shown]) -> list[Shown]:
    order = {rule: at for at, rule in enumerate(_SENTENCES)}
    return sorted(causes, key=lambda each: (bool(each[1].known), order.get(each[1].rule, len(order))))


def _sentence(finding: ScenarioFinding) -> str:
    own_field = finding.rule.startswith("client.")  # it holds the client's id, and then what was refused
    message = finding.message.rstrip(".").removeprefix(f"{finding.field}: " * own_field)
    facts = {"rule": finding.rule, "field": finding.field, "message": message, "got": message.partition(", got ")[2]}
    facts["request"] = "opening request" if " opening " in finding.field else "tool turn"
    return _SENTENCES.get(finding.rule, _OTHER_SENTENCE).format(**facts) + (" That is known." if finding.known else "")


def _as_sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:].rstrip('.')}."


def broken_clients(verdicts: list[ClientVerdict]) -> list[ClientVerdict]:
    """But for those that only lack one of their APIs, and can use another."""
    usable = {each.client.id for each in verdicts if each.has_api or each.standing != "broken"}
    return [each for each in verdicts if each.standing == "broken" and (each.has_api or each.client.id not in usable)]


def names_of(some: list[ClientVerdict], every: list[ClientVerdict], versions: bool = True) -> list[str]:
    """Each client once, and with its APIs unless these are all of them."""
    names = []
    for id, client in {each.client.id: each.client for each in some}.items():
        apis, all_apis = ([each.client.api for each in group if each.client.id == id] for group in (some, every))
        version = ".".join(client.version.split(".")[:2]) if versions else ""
        names.append(" ".join(filter(None, [client.name, version, f"on {'/'.join(apis)}" * (apis != all_apis)])))
    return names


def client_lines(verdicts: list[ClientVerdict]) -> list[tuple[Standing, str]]:
    """Clients that fare alike share a line, and the worst come first."""
    groups: dict[tuple[Standing, str], list[ClientVerdict]] = {}
    tried = [each for each in verdicts if each.was_tried]
    for each in sorted(tried, key=lambda each: (STANDINGS.index(each.standing), not each.has_api)):
        groups.setdefault((each.standing, each.reason), []).append(each)
    lines = []
    for (standing, why), group in groups.items():
        names = "All clients" if len(group) == len(verdicts) else ", ".join(names_of(group, verdicts))
        lines.append((standing, f"{names}: {standing}. {why}".rstrip()))
    if len(tried) < len(verdicts):
        lines.append(("unjudged", f"{'Other' if tried else 'All'} clients: unjudged. {_LEFT_OUT} what they need."))
    return lines
