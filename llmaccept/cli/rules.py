"""`llmaccept rules`, and with --markdown the page docs/rules.md."""

import json
from itertools import groupby

from llmaccept.wire.rules import RULES

_PREAMBLE = """\
# Rules

Every exchange is held to these rules, in `run`, `load`, `replay` and `check` alike.

- **must**: a real client raises or gets a wrong answer, or the reply contradicts the request. It fails the scenario.
- **should**: it departs from the specification or the vendor's habit, but clients cope, or a weak model or the token
  limit can explain it. It is a warning, and fails only with `--strict`.

When part of a reply is lost, as in a cut stream, what the rules that need it intact find is a consequence: it
is recorded, but fails nothing more. The rules that speak of a scenario or a run need one; one exchange can show any of
the others.

This page is the output of `llmaccept rules --markdown`."""


def main(as_json: bool, markdown: bool) -> int:
    if as_json:
        fields = ("level", "promise", "harm", "source")
        print(
            json.dumps([{"rule": rule.id} | {name: getattr(rule, name) for name in fields} for rule in RULES.values()])
        )
    elif markdown:
        print(
            f"{_PREAMBLE}\n\n| Rule | Level | What must hold | What breaks otherwise | Source |\n|---|---|---|---|---|"
        )
        for rule in RULES.values():
            print(f"| `{rule.id}` | {rule.level} | {rule.promise} | {rule.harm} | {rule.source} |")
    else:
        for _, rules in groupby(RULES.values(), lambda rule: rule.id.partition(".")[0]):
            print("".join(f"{rule.id:27}{rule.level:7}{rule.promise}\n" for rule in rules))
    return 0
