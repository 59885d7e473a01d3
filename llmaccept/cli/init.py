"""`llmaccept init`."""

import json
import os
from pathlib import Path

from llmaccept.errors import CannotRun
from llmaccept.profiles.roster import built_in
from llmaccept.report.progress import progress
from llmaccept.report.summary import render
from llmaccept.report.terminal import say
from llmaccept.targets.bundled import connected
from llmaccept.targets.file import URL_VARIABLE, TargetArgs
from llmaccept.targets.probes import find_gap
from llmaccept.targets.server import Server
from llmaccept.wire.apis import APIS
from llmaccept.wire.capabilities import CAPABILITIES

_FIRST_FEATURE = """\
Feature: Our own checks
  Each scenario runs on every API of the server, streamed and not. "llmaccept steps" lists what it can say.

  Scenario: A question is answered
    Given the system prompt is "Answer in one short sentence."
    And the token limit is 64
    When I ask "Is Paris the capital of France?"
    Then the answer is not empty
    And the reply uses at most 2000 output tokens
"""


def main(
    target: Path | None, url: str | None, model: str | None, apis: tuple[str, ...], api_key_env: str | None, out: Path
) -> int:
    target_file, feature_file = out / "target.yaml", out / "my-features" / "first.feature"
    for path in (target_file, feature_file):
        if path.exists():
            raise CannotRun(f"{path} is there already. Move it, or give another folder with --out.")
    described = TargetArgs(target, url, model, apis, api_key_env).load()
    if described.url is None:
        raise CannotRun(f"Name the server to probe, with --url or {URL_VARIABLE}.")
    with connected(described) as server:
        text = _target_text(server, _probe(server))
    feature_file.parent.mkdir(parents=True, exist_ok=True)
    target_file.write_text(text, encoding="utf-8")
    feature_file.write_text(_FIRST_FEATURE, encoding="utf-8")
    say(f"The server offers {', '.join(server.apis)}. Wrote {target_file} and {feature_file}. Next:")
    say(f"llmaccept run --target {target_file} --tags @smoke", "bold", 2)
    return 0


def _probe(server: Server) -> dict[str, dict[str, str]]:
    """By capability and API: why it is lacking, or nothing. One whose probe proved nothing is left to each run."""
    wanted = [(name, APIS[api]) for name in CAPABILITIES for api in server.apis if CAPABILITIES[name].probe]
    wanted = [(name, api) for name, api in wanted if name in api.capabilities]
    found: dict[str, dict[str, str]] = {}
    unproved = set()
    with progress(len(wanted), "probes") as advance:
        for name, api in wanted:
            gap = find_gap(server, api, name)
            found.setdefault(name, {})[api.name] = gap.reason if gap else ""
            if gap and gap.unproved:
                unproved.add(name)
            advance("lacking" if gap else "there")
    return {name: reasons for name, reasons in found.items() if name not in unproved}


def _target_text(server: Server, found: dict[str, dict[str, str]]) -> str:
    has = {name: "" if not all(reasons.values()) else next(iter(reasons.values())) for name, reasons in found.items()}
    per_api: dict[str, dict[str, str]] = {}
    for name, reasons in found.items():
        for api, reason in reasons.items():
            if reason and not has[name]:
                per_api.setdefault(api, {})[name] = reason
    url = server.target.url or ""
    holds_secret = server.mask.secrets(url) != url
    if holds_secret and url != os.environ.get(URL_VARIABLE):
        say(f"The URL holds a secret, so the target leaves it out. Set {URL_VARIABLE} to it.", "yellow")
    clients = list(dict.fromkeys(client.id for client in built_in() if client.api.name in server.apis))
    return render(
        "target.yaml.jinja",
        clients=clients,
        server=server,
        url=None if holds_secret else url,
        has=has,
        per_api=per_api,
        text=json.dumps,
    )
