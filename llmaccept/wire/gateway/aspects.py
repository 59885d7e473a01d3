"""What an aspect is: one thing in a request or a reply that a gateway must carry."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from llmaccept.wire.analyze import Analysis
from llmaccept.wire.api import Api, Place
from llmaccept.wire.findings import quote
from llmaccept.wire.gateway.tracers import without_tracers

Change = tuple[str, str]  # what was sent, and what arrived
_LONGEST_QUOTE = 80


@dataclass(frozen=True)
class Aspect:
    """Its functions get the exchange on the side that sent it, and `change` then that on the other side."""

    is_in: Callable[[Analysis], object]
    change: Callable[[Analysis, Analysis], Change | None]
    has_place: Callable[[Api], bool] = lambda _api: True

    def fits(self, *sides: Analysis) -> bool:
        return all(side.api is not None and self.has_place(side.api) for side in sides)


def anywhere(_api: Api) -> bool:
    return True


def with_capability(name: str) -> Callable[[Api], bool]:
    return lambda api: name in api.capabilities


def with_place(name: Place) -> Callable[[Api], bool]:
    return lambda api: name in api.places


def shown(value: Any) -> str:
    if value is None or value in ("", []):
        return "none"
    return quote(without_tracers(value) if isinstance(value, str) else value, _LONGEST_QUOTE)


def unless_equal(sent: Any, arrived: Any) -> Change | None:
    return None if sent == arrived else (shown(sent), shown(arrived))


def same(value: Callable[[Analysis], Any], has_place: Callable[[Api], bool] = anywhere) -> Aspect:
    """For a value that must be equal on both sides, unless it is None where it was sent."""
    return Aspect(
        lambda sent: value(sent) is not None, lambda sent, got: unless_equal(value(sent), value(got)), has_place
    )


def each_kept(values: Callable[[Analysis], list[Any]], has_place: Callable[[Api], bool]) -> Aspect:
    """For values that must all arrive, perhaps among others."""

    def change(sent: Analysis, got: Analysis) -> Change | None:
        arrived = values(got)
        return next(((shown(each), shown(arrived)) for each in values(sent) if each not in arrived), None)

    return Aspect(values, change, has_place)


def changes(aspects: Mapping[str, Aspect], sent: Analysis, got: Analysis) -> Iterable[str]:
    """Each in words, such as "seed: sent 7, arrived none"."""
    for name, aspect in aspects.items():
        if aspect.fits(sent, got) and aspect.is_in(sent) and (change := aspect.change(sent, got)):
            yield "{}: sent {}, arrived {}".format(name, *change)
