"""One client on one API, and what a finding does to it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from llmaccept.profiles.profile import Entries, Harm, Manner, consequences_of, entries_for, joint_entry, worst
from llmaccept.wire import rules
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.api import Api
from llmaccept.wire.findings import Finding, Findings
from llmaccept.wire.model.exchange import Request
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.rules import RULES, Rule


@dataclass(eq=False)
class Client:
    """A profile's entry for one API."""

    id: str
    name: str
    version: str
    is_agent: bool
    api: Api
    manner: Manner
    bases: list["Client"] = field(default_factory=list)  # they decide on the findings that it has no entry for
    added: Manner = field(default_factory=Manner)  # the part of its manner that a user wrote

    def has_mode(self, stream: bool) -> bool:
        return not self.manner.modes or ("streamed" if stream else "unstreamed") in self.manner.modes

    def sample(self, after_call: bool = False) -> Prompt:
        """What the profile shows of one of its requests."""
        body = self.manner.request | (self.manner.after_call if after_call else {})
        return self.api.decode_request(Request("POST", self._usual_request.path, body=body), Findings())

    def harm(self, analysis: Analysis, finding: Finding) -> Harm:
        stream = analysis.prompt.stream
        if analysis.api is not self.api or analysis.action != "generate" or not self.has_mode(stream):
            return "spares"
        if stream and self.api.framing_for(analysis.exchange.request) is not self.api.framing_for(self._usual_request):
            return "spares"
        apart = (self.harm_by_entries(entries_for(finding, variant), stream) for variant in finding.variants)
        own = self.joint_harm(finding, stream) or worst(*apart)
        return worst(own, *(self.harm_by_entries(entries, stream) for entries in consequences_of(analysis, finding)))

    def harms_of(self, rule: Rule) -> set[Harm]:
        """In any mode, field and variant."""
        tables = [table for stream, table in self._tables if self.has_mode(stream)]
        named = {harm for table in tables for entry, harm in table.items() if entry.partition(" ")[0] == rule.id}
        if rule is rules.HTTP_BROKEN:  # it harms by the cut that follows
            named.add(
                self.harm_by_entries(entries_for(Finding(rules.STREAM_CUT.id, "", 0, "", ""), f"after {rule.id}"), True)
            )
        return named or {_unmeasured(rule)}

    def joint_harm(self, finding: Finding, stream: bool) -> Harm | None:
        """Only a measured profile has such entries, so one that is like it takes them, unless it has its own."""
        entry, tables = joint_entry(finding) or "", [table for mode, table in self._tables if mode == stream]
        if len(self.bases) == 1 and not any(each in table for table in tables for each in entries_for(finding, "")):
            return self.bases[0].joint_harm(finding, stream)
        return next((table[entry] for table in tables if entry in table), None)

    def harm_by_entries(self, entries: Entries, stream: bool) -> Harm:
        for table in (table for mode, table in self._tables if mode == stream):
            if harm := next(filter(None, map(table.get, entries)), None):
                return harm
        if bases := [base for base in self.bases if base.has_mode(stream)]:
            return worst(*(base.harm_by_entries(entries, stream) for base in bases))
        return _unmeasured(RULES[entries[-1]])

    @cached_property
    def _tables(self) -> list[tuple[bool, dict[str, Harm]]]:
        """Each after the mode that it is for. The entries for one mode come before those for both."""
        manner, both = self.manner, self.manner.by_entry()
        return [(True, manner.streamed.by_entry()), (False, manner.unstreamed.by_entry()), (True, both), (False, both)]

    @cached_property
    def _usual_request(self) -> Request:
        return self.api.encode_request(Prompt(model="model", stream=True))


def _unmeasured(rule: Rule) -> Harm:
    """A tool job cannot show every rule. Such a one breaks a client only if part of the reply is lost."""
    return "breaks" if rule.makes_unreadable else "spares"


def harmed(harms: Iterable[tuple[Client, Harm]]) -> dict[str, list[str]]:
    """The ids of those that are broken, and of the others that are degraded."""
    by_id: dict[str, Harm] = {}
    for client, harm in harms:
        by_id[client.id] = worst(harm, by_id.get(client.id, "spares"))
    return {kind: [id for id, harm in by_id.items() if harm == kind] for kind in ("breaks", "degrades")}


def harm_note(breaks: list[str], degrades: list[str]) -> str:
    """To go after a finding."""
    notes = [f"{verb} {', '.join(ids)}" for verb, ids in (("breaks", breaks), ("degrades", degrades)) if ids]
    return f" [{'; '.join(notes)}]" if notes else ""
