"""Alterations of Gemini."""

from tests.clients.alterations.edits import (
    payloads,
    streamed,
    sub,
)
from tests.clients.alterations.table import wire

wire("parts with nothing in them", "gemini", sub(r'\{"text":"[^"]*"\}', "{}"))
wire("OpenAI's role", "gemini", sub('"role":"model"', '"role":"assistant"'))
wire("a signature that is not base64", "gemini", sub(r'(?<="thoughtSignature":")[^"]*', "not base64!"), unsigned=True)


def _wrap(bodies):
    bodies[:] = [{"response": body} for body in bodies]


wire("Code Assist's envelope", "gemini", payloads(_wrap))
wire(
    "usage that falls",
    "gemini",
    streamed(
        sub(
            r'"modelVersion"(?!.*usageM)',
            '"usageMetadata":{"promptTokenCount":99999,"totalTokenCount":99999},"modelVersion"',
        )
    ),
)
