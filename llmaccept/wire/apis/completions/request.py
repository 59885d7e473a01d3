"""Completions requests, from a prompt and back."""

from typing import Annotated, Any

from msgspec import Meta

from llmaccept.wire.findings import Findings
from llmaccept.wire.model.exchange import Request
from llmaccept.wire.model.prompt import Prompt, Turn
from llmaccept.wire.shape import Count, Shape, given
from llmaccept.wire.vendors.choices.request import Settings, encode_settings


class _Body(Settings):
    prompt: str | Annotated[list[Any], Meta(min_length=1)]
    max_tokens: Count | None = None
    echo: bool | None = None
    logprobs: Annotated[int, Meta(ge=0, le=20)] | None = None


_BODY = Shape[_Body](_Body)


def encode_prompt(prompt: Prompt) -> Request:
    """With no chat template to cue it, a model takes a finished question for the end of the text."""
    text = "\n".join(turn.text for turn in prompt.turns)
    if not prompt.echo:
        text = f"User: {text}\nAssistant:"
    body = given(model=prompt.model, prompt=text, echo=prompt.echo or None, logprobs=prompt.logprobs)
    return Request("POST", "/v1/completions", body=body | encode_settings(prompt))


def decode_prompt(request: Request, errors: Findings) -> Prompt:
    """A batch of prompts becomes one turn each, with their choices numbered on."""
    body = _BODY.fit(request.body, errors)
    prompt = body.as_prompt()
    single = isinstance(body.prompt, str) or any(isinstance(token, int) for token in body.prompt[:1])
    texts = [body.prompt] if single else body.prompt
    if not any(error.field == "prompt" for error in errors.settled()):
        prompt.turns = [Turn("user", text if isinstance(text, str) else "") for text in texts]
    prompt.choices *= max(1, len(texts))
    prompt.max_tokens, prompt.echo, prompt.logprobs = body.max_tokens, bool(body.echo), body.logprobs
    return prompt
