"""The official SDKs judge the mock."""

import base64
import json

import anthropic
import openai
import pydantic
import pytest
from google import genai
from google.genai import errors, types

from llmaccept.wire.model.samples import red_square
from tests.tools import KEY

MODEL = "mock-inference"
CITY = {
    "type": "object",
    "properties": {"city": {"type": "string"}},
    "required": ["city"],
    "additionalProperties": False,
}
BOTH = "Call weather and clock for Oslo"


class Trip(pydantic.BaseModel):
    city: str
    nights: int
    stops: list[str]


def user(content):
    return [{"role": "user", "content": content}]


@pytest.fixture
def oai(keyed_mock):
    return openai.OpenAI(base_url=f"{keyed_mock}/v1", api_key=KEY, max_retries=0, _strict_response_validation=True)


@pytest.fixture
def claude(keyed_mock):
    return anthropic.Anthropic(base_url=keyed_mock, api_key=KEY, max_retries=0, _strict_response_validation=True)


def google(url, key=KEY, version=None):
    return genai.Client(api_key=key, http_options=types.HttpOptions(base_url=url, api_version=version))


@pytest.fixture(params=[None, "v1beta"])
def gemini(keyed_mock, request):
    with google(keyed_mock, version=request.param) as client:
        yield client


def test_chat_text_is_the_same_streamed_and_not(oai):
    asked = {"model": MODEL, "messages": user("Grüße 🦊"), "temperature": 0}
    whole = oai.chat.completions.create(**asked)
    with oai.chat.completions.stream(**asked, stream_options={"include_usage": True}) as stream:
        streamed = stream.get_final_completion()
    assert whole.choices[0].message.content.startswith("Grüße 🦊")
    assert streamed.choices[0].message.content == whole.choices[0].message.content
    assert (streamed.usage, streamed.choices[0].message.role) == (whole.usage, "assistant")


def test_chat_settings(oai):
    def ask(content="one two three four", **settings):
        return oai.chat.completions.create(model=MODEL, messages=user(content), **settings)

    cut = ask(max_completion_tokens=3, n=2, logprobs=True, top_logprobs=2)
    assert [(c.message.content, c.finish_reason) for c in cut.choices] == [("one two three", "length")] * 2
    assert [len(entry.top_logprobs) for entry in cut.choices[1].logprobs.content] == [2, 2, 2]
    assert ask(stop=["o th"]).choices[0].message.content == "one tw"
    assert ask(seed=1).choices[0].message == ask(seed=1).choices[0].message != ask(seed=2).choices[0].message
    assert ask().choices[0].message != ask().choices[0].message
    assert ask(reasoning_effort="low").choices[0].message.reasoning_content
    image = [{"type": "text", "text": "Hi"}, {"type": "image_url", "image_url": {"url": red_square().url}}]
    assert ask(image).usage.prompt_tokens > ask("Hi").usage.prompt_tokens
    assert isinstance(
        oai.chat.completions.parse(model=MODEL, messages=user("Go"), response_format=Trip).choices[0].message.parsed,
        Trip,
    )


def test_chat_parallel_calls_and_their_results(oai):
    tools = [
        {"type": "function", "function": {"name": n, "parameters": CITY, "strict": True}} for n in ("weather", "clock")
    ]
    with oai.chat.completions.stream(model=MODEL, messages=user(BOTH), tools=tools) as stream:
        message = stream.get_final_completion().choices[0].message
    assert [call.function.name for call in message.tool_calls] == ["weather", "clock"]
    assert message.tool_calls[0].function.parsed_arguments == {"city": "Oslo"}
    results = [{"role": "tool", "tool_call_id": call.id, "content": "Sunny"} for call in message.tool_calls]
    answer = oai.chat.completions.create(model=MODEL, messages=[*user(BOTH), message, *results], tools=tools)
    assert answer.choices[0].message.content.startswith("Sunny")


def test_chat_custom_call_and_its_result(oai):
    asked = {"model": MODEL, "tools": [{"type": "custom", "custom": {"name": "patch"}}]}
    message = oai.chat.completions.create(messages=user("Call patch"), **asked).choices[0].message
    (call,) = message.tool_calls
    assert (call.type, call.custom.name) == ("custom", "patch") and call.custom.input
    result = {"role": "tool", "tool_call_id": call.id, "content": "Applied"}
    answer = oai.chat.completions.create(messages=[*user("Call patch"), message, result], **asked)
    assert answer.choices[0].message.content.startswith("Applied")


def test_responses_custom_and_namespaced_calls_and_their_results(oai):
    weather = {"type": "function", "name": "weather", "parameters": CITY}
    tools = [
        {"type": "custom", "name": "clock"},
        {"type": "namespace", "name": "sky", "description": "", "tools": [weather]},
    ]
    with oai.responses.stream(model=MODEL, input=BOTH, tools=tools) as stream:
        deltas = [event.delta for event in stream if event.type == "response.custom_tool_call_input.delta"]
        custom, function = stream.get_final_response().output
    assert (custom.type, custom.input, function.namespace) == ("custom_tool_call", "".join(deltas), "sky")
    results = [
        {"type": f"{call.type}_output", "call_id": call.call_id, "output": "Sunny"} for call in (custom, function)
    ]
    answer = oai.responses.create(model=MODEL, input=[*user(BOTH), custom, function, *results], tools=tools)
    assert answer.output_text.startswith("Sunny")


def test_completions(oai):
    asked = {"model": MODEL, "prompt": "one two", "temperature": 0, "echo": True, "logprobs": 1}
    whole = oai.completions.create(**asked).choices[0]
    assert whole.text.startswith("one two") and whole.finish_reason == "length"
    assert "".join(whole.logprobs.tokens) == whole.text
    # The SDK's type has no null finish reason, which every chunk but the last needs.
    lenient = openai.OpenAI(base_url=oai.base_url, api_key=KEY)
    assert "".join(chunk.choices[0].text for chunk in lenient.completions.create(**asked, stream=True)) == whole.text
    batch = oai.completions.create(model=MODEL, prompt=["red", "blue"], max_tokens=1)
    assert [choice.text for choice in batch.choices] == ["red", "blue"]


def test_responses_text_reasoning_and_schema(oai):
    asked = {"model": MODEL, "input": "Hello", "temperature": 0, "reasoning": {"effort": "low", "summary": "auto"}}
    with oai.responses.stream(**asked, include=["message.output_text.logprobs"]) as stream:
        deltas = "".join(event.delta for event in stream if event.type == "response.output_text.delta")
        final = stream.get_final_response()
    assert deltas == final.output_text == oai.responses.create(**asked).output_text
    assert final.output[0].summary[0].text and final.output[1].content[0].logprobs
    assert isinstance(oai.responses.parse(model=MODEL, input="Go", text_format=Trip).output_parsed, Trip)
    cut = oai.responses.create(model=MODEL, input="Write 99 words", max_output_tokens=16)
    assert (cut.status, cut.incomplete_details.reason, cut.usage.output_tokens) == (
        "incomplete",
        "max_output_tokens",
        16,
    )


def test_responses_calls_storage_and_counting(oai):
    tools = [{"type": "function", "name": name, "parameters": CITY, "strict": True} for name in ("weather", "clock")]
    with oai.responses.stream(model=MODEL, input=BOTH, tools=tools, reasoning={"effort": "low"}) as stream:
        first = stream.get_final_response()
    results = [{"type": "function_call_output", "call_id": c.call_id, "output": "Sunny"} for c in first.output[1:]]
    chained = oai.responses.create(model=MODEL, previous_response_id=first.id, input=results, tools=tools)
    resent = oai.responses.create(model=MODEL, input=[*user(BOTH), *first.output, *results], tools=tools)
    assert chained.output_text.startswith("Sunny") and chained.usage.input_tokens == resent.usage.input_tokens
    assert oai.responses.retrieve(chained.id).output_text == chained.output_text
    assert oai.responses.input_items.list(first.id).data[0].content[0].text == BOTH
    assert (
        oai.responses.input_tokens.count(model=MODEL, input=BOTH, tools=tools).input_tokens == first.usage.input_tokens
    )
    oai.responses.delete(first.id)
    with pytest.raises(openai.NotFoundError):
        oai.responses.retrieve(first.id)


def test_openai_models_and_embeddings(oai):
    assert [model.id for model in oai.models.list()] == [oai.models.retrieve(MODEL).id]
    lenient = openai.OpenAI(base_url=oai.base_url, api_key=KEY)  # strict validation comes before base64 is decoded
    packed = lenient.embeddings.create(model=MODEL, input=["a", "b"], dimensions=8).data
    plain = oai.embeddings.create(model=MODEL, input="b", dimensions=8, encoding_format="float").data
    assert packed[1].embedding == pytest.approx(plain[0].embedding, abs=1e-6)


def test_openai_errors(oai):
    with pytest.raises(openai.AuthenticationError):
        oai.with_options(api_key="wrong").responses.create(model=MODEL, input="Hi", stream=True)
    with pytest.raises(openai.NotFoundError) as unknown:
        oai.chat.completions.create(model="other", messages=user("Hi"))
    with pytest.raises(openai.BadRequestError) as oversized:
        oai.chat.completions.create(model=MODEL, messages=user("a " * 300_000))
    assert (unknown.value.code, oversized.value.code) == ("model_not_found", "context_length_exceeded")


def test_messages_text_and_limits(claude):
    asked = {"model": MODEL, "system": "Be brief.", "messages": user("one two three four")}
    with claude.messages.stream(**asked, max_tokens=99, stop_sequences=["three"]) as stream:
        text, final = "".join(stream.text_stream), stream.get_final_message()
    assert (text, final.stop_reason, final.stop_sequence) == ("one two ", "stop_sequence", "three")
    cut = claude.messages.create(**asked, max_tokens=2)
    assert (cut.content[0].text, cut.stop_reason) == ("one two", "max_tokens")
    assert claude.messages.count_tokens(**asked).input_tokens == cut.usage.input_tokens
    assert [model.id for model in claude.models.list()] == [claude.models.retrieve(MODEL).id]
    assert isinstance(claude.messages.parse(**asked, max_tokens=99, output_format=Trip).parsed_output, Trip)
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": red_square().data}}
    assert claude.messages.count_tokens(model=MODEL, messages=user([image])).input_tokens > 80


def test_messages_thinking_calls_and_their_results(claude):
    tools = [{"name": name, "input_schema": CITY} for name in ("weather", "clock")]
    asked = {"model": MODEL, "max_tokens": 2000, "tools": tools, "thinking": {"type": "enabled", "budget_tokens": 1024}}
    with claude.messages.stream(**asked, messages=user(BOTH)) as stream:
        content = stream.get_final_message().content
    assert [block.type for block in content] == ["thinking", "tool_use", "tool_use"]
    assert content[1].input == {"city": "Oslo"}
    results = user([{"type": "tool_result", "tool_use_id": block.id, "content": "Sunny"} for block in content[1:]])
    history = [*user(BOTH), {"role": "assistant", "content": content}, *results]
    assert claude.messages.create(**asked, messages=history).content[1].text.startswith("Sunny")
    content[0].thinking += " Altered."
    with pytest.raises(anthropic.BadRequestError, match="signature"):
        claude.messages.create(**asked, messages=history)


def test_anthropic_errors(claude):
    asked = {"model": MODEL, "max_tokens": 9, "messages": user("Hi")}
    with pytest.raises(anthropic.AuthenticationError) as refused:
        claude.with_options(api_key="wrong").messages.create(**asked)
    assert refused.value.body["error"]["type"] == "authentication_error"
    with pytest.raises(anthropic.BadRequestError, match="temperature"):
        claude.messages.create(**asked, extra_body={"temperature": 0})


def test_gemini_text_and_settings(gemini):
    def ask(contents="one two three four", **config):
        return gemini.models.generate_content(model=MODEL, contents=contents, config=config)

    chunks = gemini.models.generate_content_stream(model=MODEL, contents="one two three four", config={"seed": 3})
    assert "".join(chunk.text or "" for chunk in chunks) == ask(seed=3).text
    cut = ask(max_output_tokens=2, candidate_count=2, response_logprobs=True, logprobs=2).candidates
    assert [(c.content.parts[0].text, c.finish_reason) for c in cut] == [("one two", "MAX_TOKENS")] * 2
    assert len(cut[1].logprobs_result.top_candidates[0].candidates) == 2
    assert ask(stop_sequences=["three"], system_instruction="Be brief.").text == "one two "
    assert isinstance(ask(response_mime_type="application/json", response_schema=Trip).parsed, Trip)
    assert "city" in json.loads(ask(response_mime_type="application/json", response_json_schema=CITY).text)
    image = types.Part.from_bytes(data=base64.b64decode(red_square().data), mime_type="image/png")
    assert ask(["Hi", image]).usage_metadata.prompt_token_count > 80


def test_gemini_runs_tools_with_thoughts_and_signatures(gemini):
    def weather(city: str) -> str:
        """Look it up."""
        return f"Sunny in {city}"

    chat = gemini.chats.create(model=MODEL, config={"tools": [weather], "thinking_config": {"include_thoughts": True}})
    assert chat.send_message("Call weather for Oslo").text.startswith("Sunny in Oslo")
    parts = [part for chunk in chat.send_message_stream("Thanks") for part in chunk.parts]
    assert parts[0].thought and not parts[-1].thought
    assert chat.send_message("Bye").text.startswith("Bye")


def test_gemini_side_routes_and_errors(gemini, keyed_mock):
    assert [model.name for model in gemini.models.list()] == [gemini.models.get(model=MODEL).name]
    assert gemini.models.count_tokens(model=MODEL, contents="a b c").total_tokens > 3
    vectors = gemini.models.embed_content(model=MODEL, contents=["a", "b"], config={"output_dimensionality": 4})
    assert [len(embedding.values) for embedding in vectors.embeddings] == [4, 4]
    with google(keyed_mock, key="wrong") as stranger, pytest.raises(errors.ClientError) as refused:
        stranger.models.generate_content(model=MODEL, contents="Hi")
    assert (refused.value.code, refused.value.status) == (400, "INVALID_ARGUMENT")


def test_gemini_on_the_paths_of_vertex(keyed_mock):
    from google.oauth2.credentials import Credentials

    options = types.HttpOptions(base_url=keyed_mock)
    with genai.Client(
        vertexai=True, project="p", location="l", credentials=Credentials(KEY), http_options=options
    ) as vertex:
        assert vertex.models.generate_content(model=MODEL, contents="Hello").text.startswith("Hello")
