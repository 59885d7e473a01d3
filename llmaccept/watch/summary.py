"""What `watch` has seen, in memory that does not grow with the traffic."""

from collections import Counter
from dataclasses import dataclass

from llmaccept.profiles.client import harm_note
from llmaccept.quantities import counted
from llmaccept.watch.store import Store
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.model.exchange import Json
from llmaccept.wire.rules import RULES

_MOST_CAUSES = 500
_FAILED = "failed"
_Key = tuple[str, str, str, str]  # a level, an API, a rule and its field


@dataclass
class _Cause:
    example: str
    file: str
    count: int = 0


def was_given_up(analysis: Analysis) -> bool:
    """The server may hang, or the user may have changed their mind."""
    return analysis.exchange.ending == "left" and not analysis.exchange.response.body and analysis.action == "generate"


class Summary:
    """Counts, and the first example of each cause."""

    def __init__(self) -> None:
        self.unjudged = 0
        self._given_up = 0
        self._by_api: Counter[str] = Counter()
        self._levels: Counter[str] = Counter()  # the exchanges that have each
        self._causes: dict[_Key, _Cause] = {}

    def is_new(self, analysis: Analysis, refusal: str) -> bool:
        return any(key not in self._causes for key in _keys(analysis, refusal))

    def add(self, analysis: Analysis, findings: list[Json], refusal: str, file: str) -> None:
        keys = _keys(analysis, refusal)
        self._by_api[analysis.api.name if analysis.api else "no API"] += 1
        self._given_up += was_given_up(analysis)
        self._levels.update({key[0] for key in keys})
        examples = [each["message"] + harm_note(each["breaks"], each["degrades"]) for each in findings]
        for key, example in zip(keys, [*examples, refusal], strict=False):
            if key in self._causes or len(self._causes) < _MOST_CAUSES:
                self._causes.setdefault(key, _Cause(example, file)).count += 1

    def exit_status(self, store: Store) -> int:
        """What was not judged or not saved is no clean result."""
        return 1 if self._levels["must"] or self._levels[_FAILED] else 2 if self.unjudged or store.error else 0

    def text(self, store: Store) -> str:
        """Markdown that reads well in a terminal too. What a server wrote is in indented blocks, so it stays text."""
        total, levels = self._by_api.total(), self._levels
        apis = ", ".join(f"{count:,} on {api}" for api, count in self._by_api.most_common())
        lines = [f"# {counted(total, 'exchange')} judged" + f": {apis}" * bool(apis), ""]
        if total:
            lines.append(
                f"{levels['must']:,} broke a must, {levels['should']:,} a should, and {levels[_FAILED]:,} failed."
                f" {store.saved:,} saved."
            )
        notes = {
            "were not judged: too large, or more than the judge could keep up with": self.unjudged,
            f"were not saved: the folder had reached its {store.max_bytes / 1e6:,g} MB": store.no_room,
            f"could not be saved: {store.error}": store.failed,
        }
        lines += [f"{count:,} {note}." for note, count in notes.items() if count]
        lines += [f"Given up by the client before any answer: {self._given_up:,}."] * bool(self._given_up)
        order = ("must", _FAILED, "should")
        for (level, api, rule, _), cause in sorted(self._causes.items(), key=lambda pair: order.index(pair[0][0])):
            title = f"{level} {rule}: {RULES[rule].promise}" if rule else "A request failed."
            lines += ["", f"## {title}", "", f"{counted(cause.count, 'time')} on {api}. The first ({cause.file}):", ""]
            lines += [f"    {line}" for line in cause.example.splitlines()]
        return "\n".join(lines) + "\n"


def _keys(analysis: Analysis, refusal: str) -> list[_Key]:
    api = analysis.api.name if analysis.api else "no API"
    keys: list[_Key] = [(finding.level, api, finding.rule, finding.field) for finding in analysis.findings]
    return keys + [(_FAILED, api, "", str(analysis.status))] * bool(refusal)
