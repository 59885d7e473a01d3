"""The tool job in each Python library. It takes a job on each line of its input, and writes a line of what happened.

Each function returns the answer, and the input and output tokens that the library counted. Where the loop is ours, it
goes by the calls in the reply, and not by the finish reason.
"""

import asyncio
import json
import sys
from pathlib import Path

import agents
import anthropic
import openai
import pydantic_ai
from google import genai
from langchain_core.messages import HumanMessage, SystemMessage
from langchain_core.tools import tool as langchain_tool
from langchain_openai import ChatOpenAI
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.google import GoogleModel
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.google import GoogleProvider
from pydantic_ai.providers.openai import OpenAIProvider

SYSTEM, KEY, MOST_TURNS = "Be brief.", "dummy-key", 4
SCHEMA = {"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]}
DEFINITION = {"name": "read_note", "description": "Read a file.", "parameters": SCHEMA}
job = {}


def read_note(name: str) -> str:
    """Read a file."""
    return (Path(job["folder"]) / Path(name).name).read_text()


def run_call(name, arguments):
    return {"read_note": read_note}[name](**json.loads(arguments))


def total(pairs):
    return [sum(count or 0 for count in counts) for counts in zip(*pairs, strict=True)] or [0, 0]


def openai_client():
    return openai.AsyncOpenAI(base_url=f"{job['url']}/v1", api_key=KEY, max_retries=0)


def anthropic_client():
    return anthropic.AsyncAnthropic(base_url=job["url"], api_key=KEY, max_retries=0)


async def openai_chat():
    chat, counts = openai_client().chat.completions, []
    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": job["ask"]}]
    for _ in range(MOST_TURNS):
        request = {"model": job["model"], "messages": messages, "tools": [{"type": "function", "function": DEFINITION}]}
        if job["stream"]:
            async with chat.stream(**request, stream_options={"include_usage": True}) as stream:
                reply = await stream.get_final_completion()
        else:
            reply = await chat.create(**request)
        counts += [(reply.usage.prompt_tokens, reply.usage.completion_tokens)] if reply.usage else []
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content, *total(counts)
        messages.append(message)
        for call in message.tool_calls:
            result = run_call(call.function.name, call.function.arguments)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    raise RuntimeError("too many turns")


async def openai_responses():
    responses, counts, items = openai_client().responses, [], [{"role": "user", "content": job["ask"]}]
    for _ in range(MOST_TURNS):
        tools = [{"type": "function", **DEFINITION, "strict": False}]
        request = {"model": job["model"], "instructions": SYSTEM, "input": items, "tools": tools}
        if job["stream"]:
            async with responses.stream(**request) as stream:
                reply = await stream.get_final_response()
        else:
            reply = await responses.create(**request)
        counts += [(reply.usage.input_tokens, reply.usage.output_tokens)] if reply.usage else []
        if not (calls := [item for item in reply.output if item.type == "function_call"]):
            return reply.output_text, *total(counts)
        items += reply.output
        for call in calls:
            result = run_call(call.name, call.arguments)
            items.append({"type": "function_call_output", "call_id": call.call_id, "output": result})
    raise RuntimeError("too many turns")


async def openai_python():
    return await (openai_chat() if job["api"] == "chat" else openai_responses())


async def anthropic_python():
    @anthropic.beta_async_tool(name="read_note")
    async def read(name: str) -> str:
        """Read a file."""
        return read_note(name)

    runner = anthropic_client().beta.messages.tool_runner(
        model=job["model"],
        max_tokens=1024,
        system=SYSTEM,
        tools=[read],
        messages=[{"role": "user", "content": job["ask"]}],
        stream=job["stream"],
        thread=False,
        max_iterations=MOST_TURNS,
    )
    replies = [await each.get_final_message() if job["stream"] else each async for each in runner]
    counts = [(reply.usage.input_tokens, reply.usage.output_tokens) for reply in replies if reply.usage]
    return "".join(block.text for block in replies[-1].content if block.type == "text"), *total(counts)


async def google_genai_python():
    client = genai.Client(api_key=KEY, http_options=genai.types.HttpOptions(base_url=job["url"]))
    config = {"system_instruction": SYSTEM, "tools": [read_note], "automatic_function_calling": {"disable": True}}
    chat, message, counts = client.aio.chats.create(model=job["model"], config=config), job["ask"], []
    for _ in range(MOST_TURNS):
        if job["stream"]:
            chunks = [chunk async for chunk in await chat.send_message_stream(message)]
        else:
            chunks = [await chat.send_message(message)]
        usages = [chunk.usage_metadata for chunk in chunks if chunk.usage_metadata]
        counts += [(usage.prompt_token_count, usage.candidates_token_count) for usage in usages[-1:]]
        if not (calls := [call for chunk in chunks for call in chunk.function_calls or ()]):
            return "".join(chunk.text or "" for chunk in chunks), *total(counts)
        message = [
            genai.types.Part.from_function_response(
                name=call.name, response={"result": run_call(call.name, json.dumps(call.args))}
            )
            for call in calls
        ]
    raise RuntimeError("too many turns")


async def langchain():
    tool = langchain_tool(read_note)
    model = ChatOpenAI(
        model=job["model"],
        base_url=f"{job['url']}/v1",
        api_key=KEY,
        max_retries=0,
        use_responses_api=job["api"] == "responses",
        streaming=job["stream"],
        stream_usage=True,
    ).bind_tools([tool])
    messages, counts = [SystemMessage(SYSTEM), HumanMessage(job["ask"])], []
    for _ in range(MOST_TURNS):
        reply = await model.ainvoke(messages)
        counts += [(usage["input_tokens"], usage["output_tokens"])] if (usage := reply.usage_metadata) else []
        if not reply.tool_calls:
            return str(reply.text), *total(counts)
        messages += [reply, *({"read_note": tool}[call["name"]].invoke(call) for call in reply.tool_calls)]
    raise RuntimeError("too many turns")


async def pydantic_ai_():
    match job["api"]:
        case "messages":
            model = AnthropicModel(job["model"], provider=AnthropicProvider(anthropic_client=anthropic_client()))
        case "gemini":
            model = GoogleModel(job["model"], provider=GoogleProvider(api_key=KEY, base_url=job["url"]))
        case api:
            kind = OpenAIChatModel if api == "chat" else OpenAIResponsesModel
            model = kind(job["model"], provider=OpenAIProvider(openai_client=openai_client()))

    async def listen(_context, events):
        async for _ in events:
            pass

    result = await pydantic_ai.Agent(model, instructions=SYSTEM, tools=[read_note]).run(
        job["ask"],
        event_stream_handler=listen if job["stream"] else None,
        usage_limits=pydantic_ai.UsageLimits(request_limit=MOST_TURNS),
    )
    return result.output, result.usage.input_tokens, result.usage.output_tokens


async def openai_agents():
    kind = agents.OpenAIChatCompletionsModel if job["api"] == "chat" else agents.OpenAIResponsesModel
    agent = agents.Agent(
        name="reader",
        instructions=SYSTEM,
        model=kind(job["model"], openai_client()),
        model_settings=agents.ModelSettings(include_usage=True),
        tools=[agents.function_tool(read_note)],
    )
    if job["stream"]:
        result = agents.Runner.run_streamed(agent, job["ask"], max_turns=MOST_TURNS)
        async for _ in result.stream_events():
            pass
    else:
        result = await agents.Runner.run(agent, job["ask"], max_turns=MOST_TURNS)
    usage = result.context_wrapper.usage
    return result.final_output, usage.input_tokens, usage.output_tokens


JOBS = {
    "openai-python": openai_python,
    "anthropic-python": anthropic_python,
    "google-genai-python": google_genai_python,
    "langchain": langchain,
    "pydantic-ai": pydantic_ai_,
    "openai-agents": openai_agents,
}


async def main():
    agents.set_tracing_disabled(True)
    output, sys.stdout = sys.stdout, sys.stderr
    for line in sys.stdin:
        job.update(json.loads(line))
        try:
            answer, *counts = await JOBS[job["client"]]()
            report = {"answer": str(answer), "counts": counts}
        except Exception as error:
            report = {"error": f"{type(error).__name__}: {error}"}
        print(json.dumps(report), file=output, flush=True)


asyncio.run(main())
