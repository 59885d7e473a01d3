"""Findings: the rules that one exchange broke."""

import re
from typing import Any

import msgspec

from llmaccept.wire.rules import RULES, Level, Rule

MAX_FINDINGS = 100
MAX_QUOTE = 160


class Finding(msgspec.Struct):
    """One rule that an exchange broke, and where."""

    rule: str  # its id
    field: str  # without list positions, so that the rule and the field identify it
    event: int  # 0 outside a stream
    expected: str
    got: str
    variants: list[str] = []  # the ways in which it was broken, where clients take those differently

    @property
    def level(self) -> Level:
        return RULES[self.rule].level

    @property
    def message(self) -> str:
        place = ", ".join(filter(None, [f"event {self.event}" if self.event else "", self.field]))
        return f"{place + ': ' if place else ''}expected {self.expected}, got {self.got}"


def quote(value: Any, limit: int = MAX_QUOTE) -> str:
    """A server's value on one line."""
    if isinstance(value, bytes):
        value = value[: limit * 8].decode(errors="replace")
    if isinstance(value, str):
        value = value[: limit * 2]
    try:
        text = msgspec.json.encode(value).decode()
    except (RecursionError, UnicodeError):
        return "a value that cannot be shown"
    return shorten(text, limit)


def shorten(text: str, limit: int = MAX_QUOTE) -> str:
    """A long text loses whole words, so that no part of a key or an address escapes masking."""
    if len(text) <= limit:
        return text
    return re.sub(r"[A-Za-z0-9_.:/+=~-]*$", "", text[:limit], count=1) + "…"


class Findings:
    """Collects the first finding for each rule and field."""

    def __init__(self) -> None:
        self.event = 0
        self._found: dict[tuple[Rule, str], Finding] = {}

    def add(self, rule: Rule, field: str, expected: str, got: str, variant: str = "") -> None:
        if found := self._found.get((rule, field)):
            if variant not in found.variants:
                found.variants.append(variant)
        elif len(self._found) < MAX_FINDINGS:
            self._found[rule, field] = Finding(rule.id, field, self.event, expected, got, [variant])

    def once(self, rule: Rule, field: str, expected: str, got: str, variant: str = "") -> None:
        """For what shows again in other fields further on."""
        if (rule, field) in self._found or not self.has(rule):
            self.add(rule, field, expected, got, variant)

    def has(self, *wanted: Rule) -> bool:
        return bool(self._found) and any(rule in wanted for rule, _ in self._found)

    def settled(self) -> list[Finding]:
        """All findings, less the consequences."""
        consequences = self.consequences()
        return [finding for finding in self._found.values() if finding not in consequences]

    def consequences(self) -> list[Finding]:
        """Those that only follow from an unreadable reply. They may break another client."""
        found = self._found.values()
        cause = next((finding for finding in found if RULES[finding.rule].makes_unreadable), None)
        return [finding for finding in found if cause and finding is not cause and RULES[finding.rule].needs_intact]
