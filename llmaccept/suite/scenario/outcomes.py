"""The ways in which a step ends its scenario early."""

from llmaccept.targets.gaps import COSTLY, Gap
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.rules import RULES, Rule


class Stop(AssertionError):
    """An AssertionError, so that Behave shows no traceback."""


class Mismatch(Stop):
    """The server did not do as the scenario says. With a rule, it counts as that rule's finding."""

    def __init__(self, expected: str, got: str, rule: Rule | str = "", field: str = "") -> None:
        self.analysis: Analysis | None = None  # the one that its step was looking at
        # A user's step may name a rule by its id. Any other name only labels the message.
        rule = rule.id if isinstance(rule, Rule) else rule
        self.rule, self.field = (rule, str(field)) if rule in RULES else ("", "")
        labels = "".join(f"{label}: " for label in ("" if self.rule else rule, field) if label)
        super().__init__(f"{labels}expected {expected}, got {got}")


class SoftMismatch(Mismatch):
    """The steps after it still run, so that it hides no other."""


class OverBudget(SoftMismatch):
    """A figure misses its budget."""


class Unreadable(Stop):
    """A finding has made the reply unreadable, which leaves this step nothing to judge."""


class Inconclusive(Stop):
    """The model did not set the stage, so the server cannot be judged."""


class Skip(Stop):
    """The API or the server does not have what the scenario needs."""


class Missing(Skip):
    """A skip for a gap, which the result records."""

    def __init__(self, gap: Gap) -> None:
        super().__init__(gap.reason)
        self.gap = gap


class NotApplicable(Missing):
    """The scenario is not meant for this API or mode, whatever the server."""

    def __init__(self, reason: str) -> None:
        super().__init__(Gap("", "not applicable", reason))


def too_costly(what: str) -> Missing:
    return Missing(Gap(COSTLY, "left out", f"the token ceiling leaves out {what}"))


def expect(holds: object, expected: str, got: str) -> None:
    if not holds:
        raise Mismatch(expected, got)
