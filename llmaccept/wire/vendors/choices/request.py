"""The request fields that both have."""

from typing import Annotated

from msgspec import Meta, Struct

from llmaccept.wire.model.exchange import Json
from llmaccept.wire.model.prompt import MAX_CHOICES, Prompt
from llmaccept.wire.shape import given
from llmaccept.wire.vendors.openai import Probability, Temperature


class _StreamOptions(Struct):
    include_usage: bool | None = None
    continuous_usage_stats: bool | None = None  # vLLM's


class Settings(Struct, kw_only=True):
    """The request fields that both APIs have."""

    model: str = ""
    stream: bool | None = None
    stream_options: _StreamOptions | None = None
    temperature: Temperature | None = None
    top_p: Probability | None = None
    seed: int | None = None
    stop: str | list[str] | None = None
    n: Annotated[int, Meta(ge=1, le=MAX_CHOICES)] | None = None
    include_stop_str_in_output: bool = False  # vLLM's

    def as_prompt(self) -> Prompt:
        stop = [self.stop] if isinstance(self.stop, str) else self.stop or []
        return Prompt(
            model=self.model,
            stream=bool(self.stream),
            usage=not self.stream or bool(self.stream_options and self.stream_options.include_usage),
            running_usage=bool(self.stream_options and self.stream_options.continuous_usage_stats),
            temperature=self.temperature,
            seed=self.seed,
            stop=[] if self.include_stop_str_in_output else stop,
            choices=self.n or 1,
        )


def encode_settings(prompt: Prompt) -> Json:
    return given(
        max_tokens=prompt.max_tokens,
        temperature=prompt.temperature,
        seed=prompt.seed,
        stop=prompt.stop or None,
        n=prompt.choices if prompt.choices > 1 else None,
        stream=prompt.stream or None,
        stream_options={"include_usage": True} if prompt.stream and prompt.usage else None,
    )
