"""The aspects of a request's conversation: its texts, files, calls and results."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from llmaccept.wire.analyze import Analysis
from llmaccept.wire.api import Api
from llmaccept.wire.gateway.aspects import Aspect, Change, each_kept, shown, with_capability, with_place
from llmaccept.wire.model.parts import Call, Document, Image, Text
from llmaccept.wire.model.prompt import Turn
from llmaccept.wire.shape import json_text

_DISTINCT = 8  # a shorter text may come again by chance


def _forms(text: str) -> list[str]:
    """Also within JSON, as in a tool result that has been wrapped."""
    return [text.strip(), *(json.dumps(text.strip(), ensure_ascii=ascii)[1:-1] for ascii in (True, False))]


def holds(arrived: str, text: str) -> bool:
    return any(form in arrived for form in _forms(text))


def _texts(turns: Iterable[Turn]) -> list[str]:
    return [part.text for turn in turns for part in turn.parts if isinstance(part, Text) and part.text.strip()]


def _repeated(texts: list[str], sent: Analysis, got: Analysis) -> Change | None:
    own, arrived = sent.prompt.all_text(), got.prompt.all_text()
    again = (text for text in texts if len(text) >= _DISTINCT and arrived.count(text) > own.count(text))
    return next(((shown(text), f"{arrived.count(text)} times") for text in again), None)


def _system_texts(side: Analysis) -> list[str]:
    return _texts(turn for turn in (side.prompt.instructions, *side.prompt.turns) if turn and turn.is_system)


def _system_prompt_change(sent: Analysis, got: Analysis) -> Change | None:
    """In any role."""
    rest = arrived = got.prompt.all_text()
    for text in _system_texts(sent):
        if not (form := next((form for form in _forms(text) if form in rest), None)):
            return shown(text), "in another order" if holds(arrived, text) else shown(arrived)
        rest = rest.partition(form)[2]
    return _repeated(_system_texts(sent), sent, got)


def _system_role_change(sent: Analysis, got: Analysis) -> Change | None:
    as_such, arrived = "\n".join(_system_texts(got)), got.prompt.all_text()
    moved = (text for text in _system_texts(sent) if not holds(as_such, text))
    return next(((shown(text), "in another role" if holds(arrived, text) else "none") for text in moved), None)


def _messages(side: Analysis) -> list[tuple[str, str]]:
    """Each text, after who said it."""
    turns = [turn for turn in side.prompt.turns if not turn.is_system]
    return [("assistant" if turn.role == "assistant" else "user", text) for turn in turns for text in _texts([turn])]


def _messages_change(sent: Analysis, got: Analysis) -> Change | None:
    """Neighbours may have been joined. An API without turns has all of them in one."""
    arrived, has_roles = _messages(got), got.api is not None and got.api.templated
    for role, text in _messages(sent):
        found = (at for at, (own, words) in enumerate(arrived) if holds(words, text) and (own == role or not has_roles))
        if (at := next(found, None)) is None:
            elsewhere = holds(got.prompt.all_text(), text)
            return f"{shown(text)} from the {role}", "in another role or order" if elsewhere else "none"
        arrived = arrived[at:]
    return _repeated([text for _, text in _messages(sent)], sent, got)


def _files(kind: type[Image | Document], has_place: Callable[[Api], bool]) -> Aspect:
    """Google's SDK writes base64 in the URL-safe alphabet."""

    def files(side: Analysis) -> list[tuple[str, str]]:
        found = [part for part in side.prompt.all_parts() if isinstance(part, kind) and part.data]
        return [(part.media_type, part.data.replace("-", "+").replace("_", "/").rstrip("=")) for part in found]

    def change(sent: Analysis, got: Analysis) -> Change | None:
        arrived = files(got)
        for media_type, data in (each for each in files(sent) if each not in arrived):
            if data in got.prompt.all_text():
                return media_type, "its base64 as text"
            return media_type, "in another form" if data in json_text(got.prompt.source) else "none"
        return None

    return Aspect(files, change, has_place)


def _calls(side: Analysis) -> list[Any]:
    calls = [call for turn in side.prompt.turns for call in turn.calls]
    return [[call.name, call.input] for call in calls if call.kind == "function" and not call.namespace]


def _results(side: Analysis) -> Iterator[tuple[Any, list[str]]]:
    """The texts of each, after its call. Where ids do not tell, results come in the order of the calls."""
    waiting: list[Call] = []
    for turn in side.prompt.turns:
        waiting += turn.calls
        for result in turn.results:
            fitting = [call for call in waiting if call.id and call.id == result.call_id]
            call = next(iter(fitting or [call for call in waiting if call.name == result.name]), None)
            waiting = [each for each in waiting if each is not call]
            yield call and call.input, _texts([Turn("tool", result.parts)])


def _results_change(sent: Analysis, got: Analysis) -> Change | None:
    arrived = [(call, "\n".join(texts)) for call, texts in _results(got)]
    for call, text in ((call, text) for call, texts in _results(sent) for text in texts):
        if not (calls := [own for own, words in arrived if holds(words, text)]):
            return shown(text), shown("\n".join(words for _, words in arrived))
        if call is not None and call not in calls:
            whose = "for no call" if calls[0] is None else "for another"
            return f"{shown(text)} for the call with {shown(call)}", whose
    return None


CONVERSATION_ASPECTS = {
    "messages": Aspect(_messages, _messages_change),
    "system prompt": Aspect(_system_texts, _system_prompt_change),
    "system role": Aspect(_system_texts, _system_role_change, with_capability("system_prompt")),
    "images": _files(Image, with_capability("images")),
    "documents": _files(Document, with_place("documents")),
    "earlier calls": each_kept(_calls, with_capability("tools")),
    "tool results": Aspect(
        lambda sent: any(texts for _, texts in _results(sent)), _results_change, with_capability("tools")
    ),
}
