"""A value that fits a JSON schema, for the pretend model's tool calls and structured answers."""

import math
import random
import re
import re._parser as regex_parser  # type: ignore[import-not-found]
from collections.abc import Callable
from typing import Any

from llmaccept.wire.error_format import ApiError
from llmaccept.wire.model.exchange import Json
from llmaccept.wire.schema import validation_error

_FORMATS = {
    "date": "2027-01-02",
    "time": "10:00:00Z",
    "date-time": "2027-01-02T10:00:00Z",
    "duration": "PT1H",
    "email": "ada@example.com",
    "hostname": "example.com",
    "uri": "https://example.com/",
    "ipv4": "192.0.2.1",
    "ipv6": "2001:db8::1",
    "uuid": "123e4567-e89b-42d3-a456-426614174000",
}
_MAX_SIZE = 100_000  # values and characters in one example
_TRIES = 40


def example(schema: Json, next_word: Callable[[], str], chance: random.Random) -> Any:
    """Rare keywords are met by trying again with other random choices. The validator has the last word."""
    for attempt in range(_TRIES):
        try:
            value = _Builder(schema, next_word, chance, plain=not attempt).build(schema, 0)
        except (ArithmeticError, LookupError, RecursionError, TypeError, ValueError, re.error):
            continue
        if validation_error(value, schema) is None:
            return value
    raise ApiError(400, "The mock cannot make a value that fits this schema.", "invalid_json_schema", "schema")


class _Builder:
    def __init__(self, root: Json, next_word: Callable[[], str], chance: random.Random, plain: bool) -> None:
        self.root = root
        self.next_word = next_word
        self.chance = chance
        self.plain = plain
        self.size = 0

    def build(self, schema: Any, depth: int) -> Any:
        self._grow(1)
        schema = self._flattened(schema, depth)
        if "const" in schema:
            return schema["const"]
        if "enum" in schema:
            return self._pick(schema["enum"], depth)
        kind = schema.get("type") or self._implied_type(schema)
        match self._pick(sorted(kind, key=lambda name: name == "null"), depth) if isinstance(kind, list) else kind:
            case "object":
                return self._object(schema, depth)
            case "array":
                return self._array(schema, depth)
            case "integer" | "number" as number_kind:
                return self._number(schema, integer=number_kind == "integer")
            case "boolean":
                return self._pick([True, False], depth)
            case "null":
                return None
        return self._string(schema)

    def _grow(self, amount: int) -> None:
        self.size += amount
        if self.size > _MAX_SIZE:
            raise ApiError(400, "The smallest value that fits this schema is too large.", "invalid_json_schema")

    def _pick(self, options: list[Any], depth: int) -> Any:
        """Deep down, the last option is the likeliest to end a recursive schema."""
        return options[-1 if depth > 4 else 0] if self.plain else self.chance.choice(options)

    def _flattened(self, schema: Any, depth: int) -> Json:
        if not isinstance(schema, dict):
            return {}
        parts = [*schema.get("allOf", ()), *(self._pick(schema[k], depth) for k in ("anyOf", "oneOf") if k in schema)]
        if "$ref" in schema:
            target: Any = self.root
            for name in schema["$ref"].split("/")[1:]:
                target = target[name.replace("~1", "/").replace("~0", "~")]
            parts.append(target)
        merged = dict(schema)
        for part in (self._flattened(part, depth + 1) for part in parts):
            properties = {**part.get("properties", {}), **merged.get("properties", {})}
            required = [*merged.get("required", ()), *part.get("required", ())]
            merged = {**part, **merged, **({"properties": properties, "required": required} if properties else {})}
        return merged

    def _implied_type(self, schema: Json) -> str:
        hints = {"properties": "object", "required": "object", "items": "array", "minimum": "number"}
        return next((kind for key, kind in hints.items() if key in schema), "string")

    def _object(self, schema: Json, depth: int) -> Json:
        properties, other = schema.get("properties", {}), schema.get("additionalProperties")
        optional = depth < 3 and (self.plain or self.chance.random() < 0.5)
        names = dict.fromkeys([*(properties if optional else ()), *schema.get("required", ())])
        names |= dict.fromkeys(f"key{n}" for n in range(min(_MAX_SIZE, schema.get("minProperties", 0) - len(names))))
        return {name: self.build(properties.get(name, other), depth + 1) for name in names}

    def _array(self, schema: Json, depth: int) -> list[Any]:
        head = schema.get("prefixItems", [])
        count = min(max(schema.get("minItems", 0), len(head) or int(depth < 3)), schema.get("maxItems", math.inf))
        if schema.get("uniqueItems"):
            self.plain = False
        rest = schema.get("items", schema.get("contains"))
        return [self.build(head[n] if n < len(head) else rest, depth + 1) for n in range(int(count))]

    def _number(self, schema: Json, integer: bool) -> float:
        low = max(schema.get(key, -math.inf) for key in ("minimum", "exclusiveMinimum"))
        high = min(schema.get(key, math.inf) for key in ("maximum", "exclusiveMaximum"))
        step = schema.get("multipleOf", 1)
        wanted = 3 if self.plain else self.chance.randint(-50, 50)
        nearest = round(min(max(wanted, low), high) / step)
        for value in (nearest * step, (nearest + 1) * step, (nearest - 1) * step):
            if low <= value <= high and value not in (schema.get("exclusiveMinimum"), schema.get("exclusiveMaximum")):
                return int(value) if integer else value
        return float((low + high) / 2)

    def _string(self, schema: Json) -> str:
        shortest, longest = schema.get("minLength", 0), schema.get("maxLength")
        self._grow(shortest)
        if "pattern" in schema:
            return self._matching(regex_parser.parse(schema["pattern"]))
        words = [_FORMATS.get(schema.get("format", "")) or self.next_word()]
        length = len(words[0])
        while length < shortest:
            words.append(self.next_word())
            length += len(words[-1]) + 1
        return " ".join(words)[:longest]

    def _matching(self, nodes: Any) -> str:
        text = ""
        for operator, argument in nodes:
            self._grow(1)
            match operator.name:
                case "LITERAL":
                    text += chr(argument)
                case "RANGE":
                    text += chr(self.chance.randint(*argument))
                case "IN":
                    negated = argument[0][0].name == "NEGATE"
                    text += self.chance.choice("xQ7_-") if negated else self._matching([self.chance.choice(argument)])
                case "CATEGORY":
                    text += {"DIGIT": "7", "SPACE": " ", "NOT_WORD": "-"}.get(argument.name[9:], "a")
                case "ANY" | "NOT_LITERAL":
                    text += self.chance.choice("xyz")
                case "BRANCH":
                    text += self._matching(self.chance.choice(argument[1]))
                case "SUBPATTERN":
                    text += self._matching(argument[3])
                case "MAX_REPEAT" | "MIN_REPEAT":
                    count = self.chance.randint(argument[0], min(argument[1], argument[0] + 8))
                    text += "".join(self._matching(argument[2]) for _ in range(count))
        return text
