"""The checks that a vendor makes before it generates anything."""

import base64

from llmaccept.mock.model import MAX_OUTPUT_TOKENS, input_tokens, sign
from llmaccept.mock.settings import Settings
from llmaccept.wire import rules
from llmaccept.wire.analyze import check_schemas
from llmaccept.wire.api import Api
from llmaccept.wire.error_format import ApiError
from llmaccept.wire.findings import Findings, quote
from llmaccept.wire.model.exchange import Request
from llmaccept.wire.model.parts import Call, Reasoning, ToolResult
from llmaccept.wire.model.prompt import MAX_CHOICES, Prompt

_LONGEST_TOKEN = 13
_PLACEHOLDER = "skip_thought_signature_validator"  # Google takes it for a call that another model made
_PLACEHOLDERS = (_PLACEHOLDER, base64.b64encode(_PLACEHOLDER.encode()).decode())


def check_key(api: Api, request: Request, key: str | None) -> None:
    if key is None:
        return
    bearer = (request.header("authorization") or "").partition(" ")
    offered = [bearer[2] if bearer[0].lower() == "bearer" else None, request.header("api-key")]
    keys = api.keys
    if keys.header != "authorization":
        offered += [request.header(keys.header), keys.query and request.query(keys.query)]
    if key in offered:
        return
    if any(offered):
        raise ApiError(401 if offered[0] else keys.status_if_wrong, "API key not valid.", "invalid_api_key")
    raise ApiError(keys.status_if_missing, "No API key was given.")


def check_model(name: str, settings: Settings) -> str:
    if name and name not in settings.models:
        raise ApiError(404, f"The model {quote(name)} does not exist.", "model_not_found", "model")
    return name or settings.models[0]


def refuse_errors(errors: Findings) -> None:
    for error in errors.settled():
        raise ApiError(400, f"Invalid request: {error.message}.", "invalid_value", error.field)


def check_prompt(prompt: Prompt, errors: Findings) -> None:
    check_schemas(prompt, errors)
    offered = [name for space, tool in prompt.offered_tools() for name in (tool.name, space) if name]
    unmet = set(prompt.tool_names) - set(offered) or (prompt.tool_choice == "required" and not offered)
    if unmet and not prompt.may_offer_more():
        errors.add(rules.SHAPE_FIELD, "tool_choice", "a tool that is offered", quote(prompt.tool_names))
    if (prompt.max_tokens or 0) > MAX_OUTPUT_TOKENS:
        errors.add(rules.SHAPE_FIELD, "token limit", f"at most {MAX_OUTPUT_TOKENS}", str(prompt.max_tokens))
    if prompt.choices > MAX_CHOICES:
        errors.add(rules.SHAPE_FIELD, "n", f"at most {MAX_CHOICES} choices in all", str(prompt.choices))
    _check_history(prompt, errors)
    refuse_errors(errors)


def _check_history(prompt: Prompt, errors: Findings) -> None:
    called: set[str] = set()
    thought = ""  # Google's SDK sends reasoning back in the pieces that were streamed, with the signature on the last
    for part in (part for turn in prompt.turns for part in turn.parts):
        thought = thought + part.text if isinstance(part, Reasoning) else ""
        if isinstance(part, Call):
            called.update((part.id, part.name))
            _check_signature(part.signature, errors, part.name)
        elif isinstance(part, Reasoning) and part.signature:
            _check_signature(part.signature, errors, part.text, thought)
            thought = ""
        elif isinstance(part, ToolResult) and (part.name or part.call_id) not in called - {""}:
            errors.add(rules.SHAPE_FIELD, "tool result", "that of an earlier call", quote(part.name or part.call_id))


def _check_signature(signature: str, errors: Findings, *texts: str) -> None:
    """Google's SDK sends signatures back in the URL-safe alphabet."""
    if signature in _PLACEHOLDERS:
        return
    if signature and any(texts) and signature.replace("-", "+").replace("_", "/") not in map(sign, texts):
        errors.add(rules.SHAPE_FIELD, "signature", "the one that was given", quote(signature))


def check_size(api: Api, prompt: Prompt, settings: Settings) -> int:
    """Returns the size of the prompt in tokens."""
    limit, least = settings.context_size, len(prompt.all_text()) // _LONGEST_TOKEN
    if (size := least if least > limit else input_tokens(prompt)) > limit:
        raise ApiError(400, api.errors.too_long.format(size=size, limit=limit), "context_length_exceeded")
    return size
