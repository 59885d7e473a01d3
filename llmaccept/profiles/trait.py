"""The traits, as the files in `traits/` describe them."""

from functools import cache
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from llmaccept.wire.api import Api
from llmaccept.wire.model.exchange import Json

WORDS = "{words}"  # marks a place whose text must reach the model
REPLY_ID, IMAGE = "{id}", "{image}"  # the latter is a PNG in base64
# The plain request that a trait is added to. In "tool_history" a call is over, and in "tool_turn" its result is last.
Base = Literal["question", "system", "history", "tools", "tool_history", "tool_turn", "reasoning"]


class Form(Struct, forbid_unknown_fields=True, kw_only=True):
    """How a request on some API has a trait. Fields are named by paths, such as `messages[0].content`."""

    base: Base = "question"
    needs: list[str] = []  # capabilities, beside those of the base
    context: int = 0  # the tokens of context that it needs, if that is many
    may_refuse: bool = False  # some of the vendor's own models do, so only a failure counts

    limit: int | Literal["none"] | None = None  # a token limit that is too large to wait for
    parameters: Json | None = None  # the tool's schema
    more_tools: int = 0
    more_turns: int = 0
    headers: dict[str, str] = {}
    query: str = ""
    drop: list[str] = []
    set: Json = {}
    insert: dict[str, list[Any]] = {}  # before the item at this path, or at the end of the list there

    connection_uses: int = 1
    continued_by: Json = {}  # the fields by which a second request goes on from the reply

    @property
    def places(self) -> int:
        """How many texts must reach the model. Of many tools or turns, three are checked."""
        marked = repr((self.parameters, self.set, self.insert)).count(WORDS)
        return marked + 3 * bool(self.more_tools or self.more_turns)

    @property
    def fits_any_request(self) -> bool:
        in_lists = any("[" in path for path in (*self.drop, *self.set))
        own_shape = in_lists or self.insert or self.places or self.continued_by or self.connection_uses > 1
        return self.base in ("question", "reasoning") and not own_shape


class Trait(Struct):
    """One thing that real requests have."""

    name: str
    forms: dict[str, Form]  # by the names of APIs, with spaces between, or "all"

    def form_on(self, api: Api) -> Form | None:
        names = {"all", api.name, api.wraps}
        return next((form for apis, form in self.forms.items() if names & set(apis.split())), None)


@cache
def traits() -> dict[str, Trait]:
    files = sorted((Path(__file__).parent / "traits").glob("*.yaml"))
    topics = (msgspec.yaml.decode(file.read_bytes(), type=dict[str, dict[str, Form]]) for file in files)
    return {name: Trait(name, forms) for topic in topics for name, forms in topic.items()}
