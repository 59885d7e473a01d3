"""`llmaccept steps`, and with --markdown the page docs/steps.md."""

import re
import textwrap
from itertools import groupby

from llmaccept.suite.language.phrases import VOCABULARY, Phrase
from llmaccept.suite.runner.loading import load_steps, step_folders

_PREAMBLE = """\
# Steps

Every built-in step, by example. [Writing scenarios](scenarios.md) explains how they fit together. This page is the
output of `llmaccept steps --markdown`."""

# The everyday topics come first.
_FIRST = ("asking", "prompts", "answers", "tools", "structured", "latency", "raw_http")


def _place(phrase: Phrase) -> int:
    return _FIRST.index(phrase.file.stem) if phrase.file.stem in _FIRST else len(_FIRST)


def _topic(phrase: Phrase) -> str:
    """The first line of its module's docstring."""
    described = phrase.function.__globals__.get("__doc__") or phrase.file.stem
    return str(described).splitlines()[0].rstrip(".")


def main(paths: tuple[str, ...], markdown: bool) -> int:
    for folder in step_folders(paths):
        load_steps(folder)
    if markdown:
        print(_PREAMBLE)
    for topic, phrases in groupby(sorted(VOCABULARY.values(), key=_place), _topic):
        examples = "\n".join(phrase.example or phrase.pattern for phrase in phrases)
        examples = re.sub(r"(?m)^(?=[|#])", "  ", examples)
        print(
            f"\n## {topic}\n\n```gherkin\n{examples}\n```"
            if markdown
            else f"{topic}\n{textwrap.indent(examples, '  ')}\n"
        )
    return 0
