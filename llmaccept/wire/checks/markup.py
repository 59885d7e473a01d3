"""What must never reach a client's text: the control tokens of chat templates, and broken characters."""

import re

from llmaccept.wire import rules
from llmaccept.wire.findings import Findings, quote
from llmaccept.wire.model.parts import Call
from llmaccept.wire.model.prompt import Prompt
from llmaccept.wire.model.reply import Choice

# Every alternative starts with a literal, which lets the search skip plain text quickly.
_TOOL_MARKUP = r"""
    </?[｜|]{1,2}\s?DSML\s?[｜|]{1,2}\s?\w*>? | ｜DSML｜
  | <[｜|]tool[▁_][\w▁]+[｜|]> | <\|/?tool_call\|?> | <tool_call\|> | <\|python_tag\|> | <\|(?:START|END)_ACTION\|>
  | </?(?:\w+:)?tool_calls?> | <function=[\w.-]* | <parameter=[\w.-]* | </?arg_(?:key|value)> | </?function_calls>
  | \[TOOL_CALLS\] | \[ARGS\] | \[CALL_ID\]
"""
_OTHER_MARKUP = r"""
    <｜[\w▁]+｜> | <\|/?[A-Za-z][\w:]+\|> | <\|(?:channel|turn|tool_response)> | <(?:channel|turn|tool_response)\|>
  | </?(?:\w+:)?think> | ◁/?think▷ | \[/?THINK\] | \[/?INST\] | <(?:start|end)_of_turn> | </?tool_response> | <\|"\|>
"""
MARKUP = re.compile(f"{_TOOL_MARKUP} | {_OTHER_MARKUP}", re.VERBOSE)
_TOOL = re.compile(_TOOL_MARKUP, re.VERBOSE)
_PLACEHOLDER_NAME = re.compile(r"""(?:"name":\s*"?<|<function=(?:example_)?)(?:function|tool)[-_ ]name""")
_BARE_END_TOKEN = re.compile(r"(?:</s>|<eos>)\s*$")
_BROKEN = re.compile(
    r"""\ufffd+
      | Ã[\x80-\xbf] | â[€\x80][\x80-\xbf™œ“”˜] | ð[Ÿ\x9f] | ä¸[\x80-\xbf–]  # UTF-8 read as Latin-1
      | Ġ[A-Za-z]+Ġ | ĊĊ | ▁[A-Za-z]+▁ | <0x[0-9A-F]{2}>                    # a tokenizer's own spelling
    """,
    re.VERBOSE,
)


def generated_texts(choice: Choice) -> list[tuple[str, str]]:
    """Each text that the model wrote, with the name of its place. Arguments are read through their JSON escapes."""
    texts = [("text", choice.text), ("reasoning", choice.reasoning)]
    for call in choice.calls:
        texts += [("call name", call.name), ("arguments", _unescaped(call))]
    return [(place, text) for place, text in texts if text]


def _unescaped(call: Call) -> str:
    arguments = call.arguments
    if call.kind == "custom" or "\\" not in arguments:
        return arguments
    text = re.sub(r"\\u([0-9a-fA-F]{4})|\\(.)", lambda match: match[2] or chr(int(match[1], 16)), arguments)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def excerpt(text: str, match: re.Match[str]) -> str:
    before = text[max(0, match.start() - 40) : match.start()]
    return quote((before if match.start() <= 40 else "…" + before.partition(" ")[2]) + text[match.start() :], 120)


def leaks(text: str, prompt: Prompt) -> list[re.Match[str]]:
    """The markup in a text, less what the prompt quotes. Quoting a tag excuses its closing form too."""
    if "<" not in text and "[" not in text and text.isascii():
        return []
    found = list(MARKUP.finditer(text))
    if (end := _BARE_END_TOKEN.search(text[-40:])) and "<s>" not in text and end[0].strip() not in prompt.all_text():
        found += _BARE_END_TOKEN.finditer(text)
    if not found:
        return []
    quoted = {match[0].replace("/", "") for match in MARKUP.finditer(prompt.all_text())}
    return [match for match in found if match[0].replace("/", "") not in quoted]


def _is_sample_call(text: str, prompt: Prompt) -> bool:
    """Small models copy the template's sample of a call, with <a-placeholder> for the name. No parser can read that."""
    sample = _PLACEHOLDER_NAME.search(text)
    return sample is not None and not any(tool.name in text for _, tool in prompt.offered_tools())


def check_markup(prompt: Prompt, choice: Choice, findings: Findings) -> None:
    for place, text in generated_texts(choice):
        if found := leaks(text, prompt):
            only_tools = place in ("text", "reasoning") and all(_TOOL.match(match[0]) for match in found)
            cut_call = choice.finish == "length" and not re.search(r"</[^<>]*tool_call|call[s▁_]+end", text)
            # Small models copy the tags that the template put around a tool's result.
            parroted = all("tool_response>" in match[0] for match in found) and any(t.results for t in prompt.turns)
            no_call = prompt.tool_choice == "none" or cut_call or _is_sample_call(text, prompt)
            excused = parroted or (only_tools and no_call)
            rule = rules.TEXT_MARKUP_EXCUSED if excused else rules.TEXT_MARKUP
            findings.once(
                rule, place, "no template markup", excerpt(text, found[0]), "beside a call" * bool(choice.calls)
            )


def check_characters(prompt: Prompt, choice: Choice, findings: Findings) -> None:
    for place, text in generated_texts(choice):
        if text.isascii() and "<0x" not in text:
            continue
        text = MARKUP.sub("", text)
        if (match := _BROKEN.search(text)) and match[0][:2].replace("\ufffd" * 2, "\ufffd") not in prompt.all_text():
            at_cap = choice.finish == "length" and match[0][0] == "\ufffd" and match.end() == len(text)
            rule = rules.TEXT_SPLIT_CHARACTER if at_cap else rules.TEXT_BROKEN_CHARACTER
            findings.once(rule, place, "whole characters", excerpt(text, match))
