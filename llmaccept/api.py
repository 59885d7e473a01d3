"""What a user's own steps import. docs/scenarios.md shows how."""

from llmaccept.suite.language.arguments import Duration, Table, Value
from llmaccept.suite.scenario.conversation import Conversation
from llmaccept.suite.scenario.definitions import step
from llmaccept.suite.scenario.outcomes import Inconclusive, Mismatch, Skip, expect
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.findings import quote
from llmaccept.wire.model.parts import Call, Text
from llmaccept.wire.model.prompt import Prompt, Turn
from llmaccept.wire.model.reply import Choice, Reply, Usage
from llmaccept.wire.model.tools import Tool

__all__ = [
    "Analysis",
    "Call",
    "Choice",
    "Conversation",
    "Duration",
    "Inconclusive",
    "Mismatch",
    "Prompt",
    "Reply",
    "Skip",
    "Table",
    "Text",
    "Tool",
    "Turn",
    "Usage",
    "Value",
    "expect",
    "quote",
    "step",
]
