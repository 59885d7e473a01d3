"""How one mock is set up."""

from dataclasses import dataclass

DEFAULT_MODEL = "mock-inference"
SERVER_NAME = "llmaccept-mock"
MODELS_VARIABLE, UPSTREAM_VARIABLE = "MOCK_MODELS", "LLMACCEPT_AS_UPSTREAM"


@dataclass(frozen=True)
class Settings:
    """What the command's options and variables set."""

    models: tuple[str, ...] = (DEFAULT_MODEL,)
    api_key: str | None = None
    context_size: int = 262_144
    stream_delay: float | None = None  # seconds between the tokens of a stream
    fault: str | None = None


@dataclass(frozen=True)
class UpstreamSettings:
    """What a run tells the mock behind its gateway. It goes in a variable, since other users can read options."""

    token: str  # begins the paths that only the run may use
    key: str | None
    learns_models: bool
