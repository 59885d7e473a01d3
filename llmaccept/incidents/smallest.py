"""The four files that a shrinking leaves."""

import textwrap

from msgspec.structs import replace

from llmaccept.profiles.client import harm_note
from llmaccept.report.findings import described
from llmaccept.targets.curl import curl
from llmaccept.targets.file import URL_VARIABLE
from llmaccept.targets.mask import printable
from llmaccept.targets.server import Server
from llmaccept.verdict.results import mode_name
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.api import Api
from llmaccept.wire.findings import shorten
from llmaccept.wire.model.exchange import Json, encode_exchange
from llmaccept.wire.rules import RULES
from llmaccept.wire.shape import json_text

EXCHANGE, COMMAND, REPORT, FEATURE = FILES = ("smallest.json", "smallest.sh", "smallest.md", "smallest.feature")
_LONGEST_RESPONSE = 3000


def smallest_files(server: Server, api: Api, whole: Json, analysis: Analysis, account: str) -> dict[str, str | bytes]:
    """`account` says how far the search got."""
    masked = server.mask.exchange(replace(analysis.exchange, timing=None), analysis.reply, is_error=True)
    command = curl(server, analysis.exchange.request, masked.request, EXCHANGE)
    response = printable(shorten(masked.response.body.decode(errors="replace").replace("\r", ""), _LONGEST_RESPONSE))
    return {
        EXCHANGE: encode_exchange(masked),
        COMMAND: f"{command}\n",
        REPORT: _report(server, api, analysis, command, response, account),
        FEATURE: _feature(server, api, whole, analysis),
    }


def _report(server: Server, api: Api, analysis: Analysis, command: str, response: str, account: str) -> str:
    """What came from the server or the request is in indented blocks, so it stays text."""
    findings = [described(analysis, finding, server.mask) for finding in analysis.findings if finding.level == "must"]
    rule = RULES[findings[0]["rule"]] if findings and not analysis.refusal else None
    what = f"breaks the rule {rule.id}" if rule else f"fails with status {analysis.status}"
    got = [server.mask.text(analysis.refusal)] if analysis.refusal else []
    got += [f"{each['rule']}: {each['message']}{harm_note(each['breaks'], each['degrades'])}" for each in findings]
    variables = " and ".join(f"`{name}`" for name in dict.fromkeys([URL_VARIABLE, *server.variables.values()]))
    sections = [
        f"# A request on the {api.name} API, {mode_name(analysis.prompt.stream)}, {what if got else 'leaks markup'}",
        f"## To reproduce\n\nSet {variables}, and run:\n\n{_block(command)}\n\n{account}",
        f"## Expected\n\n{f'{rule.promise} Otherwise: {rule.harm}' if rule else 'An answer.'}",
        "## Got",
        *([_block("\n".join(got))] if got else []),
        f"The response, with status {analysis.status}:\n\n{_block(response or '(empty)')}",
    ]
    return "\n\n".join(sections) + "\n"


def _block(text: str) -> str:
    return textwrap.indent(text.rstrip(), "    ")


def _feature(server: Server, api: Api, whole: Json, analysis: Analysis) -> str:
    steps = [
        f"Given the {kind} {json_text(name)} is {json_text(server.mask.secrets(value))}"
        for kind, key in (("request header", "headers"), ("query parameter", "query"))
        for name, value in whole[key].items()
    ]
    if model := analysis.prompt.model:  # the fault may be this model's alone
        steps.append(f"Given the model is {json_text(server.mask.secrets(model))}")
    steps += [f'When I replay "{EXCHANGE}"', "Then the request succeeds"]
    if not analysis.error:
        steps.append('And the response body lacks "DSML"')
    heading = (
        f"  @{api.name} @{mode_name(analysis.prompt.stream)}\n  Scenario: The smallest request of the incident works"
    )
    return f"Feature: An incident\n\n{heading}\n" + _block("\n".join(steps)) + "\n"
