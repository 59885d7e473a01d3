"""Numbers and durations as people type them."""

import re
from typing import Literal

COUNT = r"[1-9]\d{0,2}(?:,\d{3})+|\d+"
NUMBER = rf"(?:{COUNT})(?:\.\d+)?|\.\d+"
DURATION = rf"(?:{NUMBER})\s*(?:ms|milliseconds?|s|secs?|seconds?|m|mins?|minutes?|h|hours?)"
Bound = Literal["at most", "at least", "exactly", "under", "over"]


def within(value: float, bound: Bound, limit: float) -> bool:
    if value == limit:
        return bound in ("at most", "at least", "exactly")
    return bound in (("at most", "under") if value < limit else ("at least", "over"))


def number(text: str) -> float:
    if not re.fullmatch(NUMBER, text.strip()):
        raise ValueError(f'"{text}" is not a number such as 20 or 0.5')
    return float(text.replace(",", ""))


def milliseconds(text: str) -> float:
    """A duration with its unit."""
    text = text.strip().lower()
    if not re.fullmatch(DURATION, text):
        raise ValueError(f'"{text}" is not a duration such as "500 ms" or "2 s"')
    amount = text.rstrip("abcdefghijklmnopqrstuvwxyz")
    unit = text[len(amount) :]
    return number(amount) * (1 if unit.startswith(("ms", "mil")) else {"s": 1e3, "m": 6e4, "h": 3.6e6}[unit[0]])


class Seconds(float):
    """A duration in a file or an option, where a bare number means seconds."""

    @classmethod
    def parse(cls, text: str) -> "Seconds":
        return cls(number(text) if re.fullmatch(NUMBER, text.strip()) else milliseconds(text) / 1000)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def token_count(text: str) -> int:
    if not (count := number(text)).is_integer() or not 1 <= count <= 10**15:
        raise ValueError(f'"{text}" is not a whole number of tokens above 0.')
    return int(count)
