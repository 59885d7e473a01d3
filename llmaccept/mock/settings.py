"""How one mock is set up."""

from dataclasses import dataclass

DEFAULT_MODEL = "mock-inference"
SERVER_NAME = "llmaccept-mock"


@dataclass(frozen=True)
class Settings:
    """What the command's options and variables set."""

    models: tuple[str, ...] = (DEFAULT_MODEL,)
    api_key: str | None = None
    context_size: int = 262_144
    stream_delay: float | None = None  # seconds between the tokens of a stream
    fault: str | None = None
