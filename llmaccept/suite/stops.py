"""The ways in which a step ends its scenario early."""


class Stop(AssertionError):
    """An AssertionError, so that Behave shows no traceback."""


class Mismatch(Stop):
    """The server did not do as the scenario says. With a rule, it counts as that rule's finding."""

    def __init__(self, expected: str, got: str, rule: str = "", field: str = "") -> None:
        super().__init__(f"{field + ': ' if field else ''}expected {expected}, got {got}")
        self.rule = rule
        self.field = field


class Unreadable(Stop):
    """A fault that the rules have found leaves this step nothing to judge."""


class Inconclusive(Stop):
    """The model did not set the stage, so the server cannot be judged."""


class Skip(Stop):
    """The API or the server does not have what the scenario needs."""


class NotApplicable(Skip):
    """The scenario is not meant for this API or mode, whatever the server."""


def expect(holds: object, expected: str, got: str) -> None:
    if not holds:
        raise Mismatch(expected, got)
