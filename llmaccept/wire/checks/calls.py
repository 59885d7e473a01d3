"""Tool calls held against the tools and the choice that the prompt gave."""

import re

from llmaccept.wire import rules
from llmaccept.wire.checks.markup import MARKUP
from llmaccept.wire.findings import Findings, quote
from llmaccept.wire.model.parts import Call
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.model.reply import Choice
from llmaccept.wire.model.tools import Tool, full_name
from llmaccept.wire.schema import validation_error


def check_calls(prompt: Prompt, choice: Choice, spent: bool, findings: Findings) -> None:
    calls = choice.calls
    if prompt.tool_choice == "none" and choice.provider_calls:
        findings.add(rules.TOOLS_FORBIDDEN, "calls", "none", quote(choice.provider_calls))
    if not calls:
        _check_no_call(prompt, choice, spent, findings)
        return
    names, offered = quote([call.full_name for call in calls]), prompt.offered_tools()
    if prompt.tool_choice == "none" or not (offered or prompt.may_offer_more()):
        findings.add(rules.TOOLS_FORBIDDEN, "calls", "none", names)
        return
    if prompt.parallel_calls is False and len(calls) > 1:
        findings.add(rules.TOOLS_PARALLEL, "calls", "at most one", names)
    ids = [call.id for call in calls if call.id]
    if len(set(ids)) < len(ids):
        findings.add(rules.TOOLS_DUPLICATE_ID, "call id", "distinct ids", quote(ids))
    for call in calls:
        tool = _called_tool(offered, call)
        _check_name(prompt, call, tool, findings)
        cut, at_cap = (holds and call is calls[-1] for holds in (choice.finish == "length", spent))
        if call.kind == "function" and not cut:
            _check_arguments(call, tool, at_cap, findings)
        elif tool and not (cut or at_cap) and (error := validation_error(call.arguments, tool.input_schema())):
            findings.add(rules.TOOLS_STRICT_SCHEMA, "input", "a fit to the grammar", error)


def _called_tool(offered: list[tuple[str, Tool]], call: Call) -> Tool | None:
    """OpenAI puts a tool that it loaded late into a namespace of the tool's own name."""
    named = {space: tool for space, tool in offered if tool.name == call.name}
    return named.get(call.namespace) or (named.get("") if call.namespace == call.name else None)


def _check_no_call(prompt: Prompt, choice: Choice, spent: bool, findings: Findings) -> None:
    if findings.has(rules.TEXT_MARKUP, rules.SHAPE_FIELD) and MARKUP.search(choice.text):
        return
    if choice.finish == "tool_calls":
        findings.add(
            rules.FINISH_CALLS_ABSENT, "finish reason", "a call to go with it", "none", "after text" * bool(choice.text)
        )
    elif prompt.tool_choice == "required" and not _provider_called(prompt, choice):
        rule = rules.TOOLS_CHOICE_CUT if spent or choice.finish == "length" else rules.TOOLS_CHOICE
        findings.add(rule, "calls", f"a call of {' or '.join(prompt.tool_names) or 'a tool'}", quote(choice.text))
    elif prompt.tool_choice != "none" and not prompt.json and (offered := prompt.offered_tools()):
        names = "|".join(re.escape(tool.name) for _, tool in offered if tool.name) or "(?!)"
        as_json = rf'"(?:name|tool|function)"\s*:\s*"(?:{names})"\s*,\s*"(?:arguments|parameters|args|input)"'
        if re.search(rf"{as_json}|\A\W*(?:{names})\s*(?:\(\s*\w+\s*=|\(?\s*\{{)", choice.text):
            findings.add(rules.TOOLS_AS_TEXT, "text", "a structured call", quote(choice.text))


def _provider_called(prompt: Prompt, choice: Choice) -> bool:
    """That meets any choice but one of the client's own tools."""
    own = {tool.name for _, tool in prompt.offered_tools() if tool.kind != "provider"}
    return bool(choice.provider_calls) and not (prompt.tool_names and own.issuperset(prompt.tool_names))


def _check_name(prompt: Prompt, call: Call, tool: Tool | None, findings: Findings) -> None:
    if not call.name or MARKUP.search(call.name):
        return
    if tool is None:
        if not prompt.may_offer_more():
            offered = prompt.offered_tools()
            promised = prompt.tool_choice == "required" or all(each.strict for _, each in offered)
            names = [full_name(space, each.name) for space, each in offered]
            rule = rules.TOOLS_UNOFFERED if promised else rules.TOOLS_INVENTED
            findings.add(rule, "call name", quote(names), quote(call.full_name))
    elif prompt.tool_names and not {call.name, call.namespace} & set(prompt.tool_names):
        findings.add(rules.TOOLS_CHOICE, "calls", f"a call of {' or '.join(prompt.tool_names)}", quote(call.name))
    elif tool.kind not in (call.kind, "provider"):
        findings.add(rules.TOOLS_HEAD, "call type", f"a {tool.kind} call of {call.name}", f"a {call.kind} call")


def _check_arguments(call: Call, tool: Tool | None, at_cap: bool, findings: Findings) -> None:
    arguments = call.input
    if arguments is None:
        if at_cap:
            findings.add(
                rules.FINISH_CUT_CALL, "finish reason", "a cut", f"a finished call with {quote(call.arguments)}"
            )
        elif not findings.has(rules.TEXT_MARKUP, rules.MESSAGES_BLOCK, rules.RESPONSES_DELTAS) and (
            call.arguments or not findings.has(rules.SHAPE_FIELD)
        ):
            findings.add(
                rules.TOOLS_ARGUMENTS,
                "arguments",
                "a JSON object",
                quote(call.arguments),
                "empty" * (not call.arguments),
            )
        return
    explained = findings.has(rules.SHAPE_FIELD, rules.MESSAGES_DELTA_TYPE, rules.MESSAGES_BLOCK)
    if (
        tool
        and tool.parameters
        and (error := validation_error(arguments, tool.parameters))
        and not (explained and not arguments)
    ):
        findings.add(
            rules.TOOLS_STRICT_SCHEMA if tool.strict else rules.TOOLS_SCHEMA, "arguments", "a fit to the schema", error
        )
