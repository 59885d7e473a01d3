"""Models, embeddings, token counts and stored responses."""

import math
from typing import Literal
from urllib.parse import quote as quote_path

from msgspec.structs import replace

from llmaccept.api import Conversation, Inconclusive, Table, Turn, expect, quote, step
from llmaccept.errors import CannotRun
from llmaccept.suite.scenario.history import Batch
from llmaccept.suite.scenario.placeholders import fill
from llmaccept.targets.model_list import list_pages
from llmaccept.wire.api_parts import EmbeddingRequest
from llmaccept.wire.model.exchange import Request

_TEXTS, _STORED = "the texts to embed", "the id of the stored response"


@step("I list the models", sends=1)
def list_models(talk: Conversation) -> None:
    """When I list the models"""
    talk.next.need("model_list")
    pages = list_pages(talk.api, lambda request: talk.send_aside([talk.next.addressed(request)])[0])
    talk.history.add(Batch(pages))
    talk.focus = pages[0]


@step("I look up the model", sends=1)
def look_up_model(talk: Conversation) -> None:
    """When I look up the model"""
    talk.next.need("model_list")
    talk.send_requests(
        [talk.next.addressed(Request("GET", f"{talk.api.base}/models/{quote_path(talk.prompt.model, safe=':')}"))]
    )


@step("the model [{name} ]is listed")
def is_listed(talk: Conversation, name: str = "") -> None:
    """Then the model is listed
    Then the model "another-model" is listed
    """
    wanted, models = name or talk.prompt.model, [model for page in talk.replies() for model in page.models]
    expect({wanted, f"{wanted}:latest"} & set(models), quote(wanted), quote(models))


def _embed(talk: Conversation, texts: list[str], as_base64: bool = False) -> None:
    talk.next.need("embeddings")
    if embeddings := talk.api.embeddings:
        model = talk.server.target.embedding_model or talk.prompt.model
        talk.send_requests(
            [talk.next.addressed(embeddings.encode_request(EmbeddingRequest(model, texts, base64=as_base64)))]
        )


@step("I ask for [{encoding} ]embeddings of", columns=("text",), sends=1)
def embed(talk: Conversation, rows: Table, encoding: Literal["base64"] | None = None) -> None:
    """When I ask for embeddings of:
    | text |
    | cat  |
    # Or "base64 embeddings", as the OpenAI SDKs do.
    """
    talk.notes[_TEXTS] = [row["text"] for row in rows]
    _embed(talk, talk.notes[_TEXTS], bool(encoding))


@step("each text has the vector that it gets alone")
def vectors_match(talk: Conversation) -> None:
    """Then each text has the vector that it gets alone"""
    together, texts = talk.reply.vectors, talk.notes.get(_TEXTS, [])
    expect(len(together) == len(texts) > 0, f"{len(texts)} vectors", str(len(together)))
    for position, text in enumerate(texts):
        _embed(talk, [text])
        alone = next(iter(talk.reply.vectors), [])
        distances = [math.dist(alone, vector) if len(vector) == len(alone) else math.inf for vector in together]
        others = [distance for other, distance in zip(texts, distances, strict=True) if other != text]
        expect(distances[position] < min(others, default=math.inf), f"its own vector for {quote(text)}", "another's")


@step("I count the tokens of {text}", sends=1)
def count_tokens(talk: Conversation, text: str) -> None:
    '''When I count the tokens of "Hello there"'''
    talk.next.need("token_counting")
    if counting := talk.api.counting:
        talk.send_requests(
            [
                talk.next.addressed(
                    counting.encode_request(
                        replace(talk.prompt, turns=[*talk.prompt.turns, Turn("user", fill(text, ""))])
                    )
                )
            ]
        )


@step("the two input token counts are within {percent}[ ]% of each other")
def counts_near(talk: Conversation, percent: float) -> None:
    """Then the two input token counts are within 20% of each other"""
    usages = [
        talk.usable(analyses[0]).reply.usage for analyses in (talk.history.previous.analyses, talk.latest) if analyses
    ]
    counts = [usage.input for usage in usages if usage]
    if len(counts) < 2:
        raise Inconclusive("the server did not give two counts")
    expect(max(counts) - min(counts) <= max(counts) * percent / 100, f"about {counts[0]} tokens", str(counts[1]))


@step("I fetch the stored response", sends=1)
def fetch_stored(talk: Conversation) -> None:
    """When I fetch the stored response"""
    talk.next.need("stored_responses")
    talk.notes[_STORED] = talk.notes.get(_STORED) or talk.reply.id
    if storage := talk.api.storage:
        talk.send_requests([talk.next.addressed(Request("GET", storage.path(talk.notes[_STORED])))])


@step("the answer is the same as (before|the one before)")
def same_as_before(talk: Conversation) -> None:
    """Then the answer is the same as before"""
    if not talk.history.previous.analyses:
        raise CannotRun("This step compares two answers, but there is only one.")
    before = talk.usable(talk.history.previous.analyses[0]).reply.text
    expect(talk.answer == before, quote(before), quote(talk.answer))
    if not before.strip():
        talk.doubt("the answers are empty, so there is nothing to compare")
