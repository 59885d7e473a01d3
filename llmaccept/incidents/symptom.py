"""How a request fails, in a form that a smaller request can be held against."""

import re
from dataclasses import dataclass

from llmaccept.wire.analyze import Analysis
from llmaccept.wire.checks.markup import MARKUP, generated_texts

_WORD = re.compile(r"\$?\b[^\W\d]{2,}\b")  # those with digits are ids, places and sizes, which change


@dataclass(frozen=True)
class Symptom:
    """A refusal with its status and words, or else a must that the reply breaks, or else leaked markup."""

    status: int = 0
    words: frozenset[str] = frozenset()
    finding: tuple[str, str] | None = None  # a rule and its field

    def shows_in(self, analysis: Analysis, echoed: set[str]) -> bool:
        """A message may quote other texts of a smaller request, but must say nothing else that is new."""
        if self.status:
            if analysis.status != self.status or analysis.reply.error is None:
                return False
            return words_of(analysis.reply.error) <= self.words | echoed
        if self.finding:
            return any((finding.rule, finding.field) == self.finding for finding in analysis.findings)
        return _has_dsml(analysis)


def words_of(text: str) -> set[str]:
    return set(_WORD.findall(text))


def symptom_of(analysis: Analysis) -> Symptom | None:
    if analysis.refusal and (analysis.status >= 400 or not analysis.unreadable):
        return Symptom(analysis.status, frozenset(words_of(analysis.reply.error or "")))
    if must := analysis.unreadable or next((each for each in analysis.findings if each.level == "must"), None):
        return Symptom(finding=(must.rule, must.field))
    return Symptom() if _has_dsml(analysis) else None


def _has_dsml(analysis: Analysis) -> bool:
    """As in a plain replay, it counts even if the request quotes it."""
    texts = (text for choice in analysis.reply.choices for _, text in generated_texts(choice))
    return any("DSML" in match[0] for text in texts for match in MARKUP.finditer(text))
