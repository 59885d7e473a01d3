"""`llmaccept rules`, and with --markdown the page docs/rules.md."""

import json
from itertools import groupby

from llmaccept.profiles.client import harm_note, harmed
from llmaccept.profiles.roster import built_in
from llmaccept.wire.rules import RULES, Rule

_PREAMBLE = """\
# Rules

Every exchange is held to these rules, in `run`, `load`, `replay` and `check` alike.

- **must**: in its usual form, a real client raises or gets something wrong; or the reply contradicts the request. It
  fails the scenario.
- **should**: clients cope with its usual form, or the specification allows it, or a weak model or the token limit can
  explain it. It is a warning, and fails only with `--strict`, or through a client that it breaks.

When part of a reply is lost, as in a cut stream, what the rules that need it intact find is a consequence: it
is recorded, but fails nothing more. The rules that speak of a scenario or a run need one; one exchange can show any of
the others.

In brackets are the [clients](clients.md) that the rule was seen to break or degrade, on some API and in some field.

This page is the output of `llmaccept rules --markdown`."""
_WORST_CASE = "In brackets: whom its worst form harms, on some API and in some field. `check` says it for one finding."


def main(as_json: bool, markdown: bool) -> int:
    if as_json:
        fields = ("level", "promise", "harm", "source")
        print(
            json.dumps(
                [{"rule": r.id} | {name: getattr(r, name) for name in fields} | _harmed(r) for r in RULES.values()]
            )
        )
    elif markdown:
        print(
            f"{_PREAMBLE}\n\n| Rule | Level | What must hold | What breaks otherwise | Source |\n|---|---|---|---|---|"
        )
        for rule in RULES.values():
            print(f"| `{rule.id}` | {rule.level} | {rule.promise} | {rule.harm}{_note(rule)} | {rule.source} |")
    else:
        for _, rules in groupby(RULES.values(), lambda rule: rule.id.partition(".")[0]):
            print("".join(f"{rule.id:27}{rule.level:7}{rule.promise}{_note(rule)}\n" for rule in rules))
        print(_WORST_CASE)
    return 0


def _harmed(rule: Rule) -> dict[str, list[str]]:
    return harmed((client, harm) for client in built_in() for harm in client.harms_of(rule))


def _note(rule: Rule) -> str:
    everyone = {client.id for client in built_in()}
    return harm_note(**{verb: ["every client"] if set(ids) == everyone else ids for verb, ids in _harmed(rule).items()})
