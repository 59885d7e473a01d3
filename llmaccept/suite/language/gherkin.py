"""Feature files as people save them, checked before any request is sent."""

import difflib
import re
from collections.abc import Iterator
from pathlib import Path

from behave.model import Step
from behave.parser import ParserError, parse_feature

from llmaccept.errors import CannotRun
from llmaccept.suite.language import behave_types
from llmaccept.suite.language.arguments import QUOTED
from llmaccept.suite.language.phrases import VOCABULARY, find_phrase
from llmaccept.userfiles import read_text

_STEP_WORDS = ("given", "when", "then", "and", "but")
_HEADINGS = (
    "feature",
    "scenario",
    "scenario outline",
    "scenario template",
    "background",
    "example",
    "examples",
    "rule",
)
# Behave knows a keyword only by the plain space after it, and takes any other line for description.
_ODD_SPACE = re.compile(r"^(\s*(?:given|when|then|and|but|\*|scenario))[^\S\n]+", re.IGNORECASE)
_MOST_COMPLAINTS = 20


def parse_file(filename: str, language: str | None = None) -> behave_types.Feature:
    path = Path(filename)
    lines = list(_tidied(read_text(path).split("\n")))
    try:
        feature: behave_types.Feature | None = parse_feature("\n".join(lines), language, filename)
    except ParserError as error:
        number, advice = min(error.line or 1, len(lines)), _parser_advice(error)
        if "-STEP REQUIRES" in advice:  # the step before this And was taken for description
            before = next((n for n in range(number - 1, 0, -1) if lines[n - 1].strip()), number)
            number = number if lines[before - 1].lstrip().startswith(("Scenario", "Background")) else before
            advice = "Begin it with Given, When or Then."
        line = lines[number - 1].strip()
        raise CannotRun(f'{shown(path)}:{number}: cannot read "{line}". {_keyword_advice(line) or advice}') from None
    if feature is None:
        raise CannotRun(f'{shown(path)} has no "Feature:" line.')
    feature.lines = lines
    return feature


def shown(path: Path) -> str:
    path = path.resolve()
    return (path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path).as_posix()


def _tidied(lines: list[str]) -> Iterator[str]:
    fence = ""
    for line in lines:
        start = line.lstrip()[:3]
        if start in ('"""', "'''") and fence in ("", start):
            fence = "" if fence else start
        elif not fence:
            # Behave also ends a line at these, which would shift every line number after it.
            line = re.sub("[\x0b\x0c\x85\u2028\u2029]", " ", _ODD_SPACE.sub(r"\1 ", line))
        yield line


def _parser_advice(error: ParserError) -> str:
    detail = str(error.args[0]).strip().splitlines()[-1]
    return "Gherkin expects a keyword here." if "Parser failure" in detail else detail.removeprefix("REASON: ")


def _keyword_advice(line: str) -> str:
    """Advice if the line looks like a heading or a step whose keyword is misspelt."""
    heading = _near(line.partition(":")[0], _HEADINGS) if ":" in line else None
    heading = heading or next((word for word in reversed(_HEADINGS[:5]) if line.lower().startswith(word)), None)
    if heading:
        return f'Write "{heading.title()}:", with its capital and its colon.'
    word = None if find_phrase(line) else _near(line.partition(" ")[0], _STEP_WORDS)
    return f'Did you mean "{word.title()}"?' if word and word != line.partition(" ")[0].lower() else ""


def _near(word: str, choices: tuple[str, ...], cutoff: float = 0.74) -> str | None:
    return next(iter(difflib.get_close_matches(word.strip().lower(), choices, 1, cutoff)), None)


class Checker:
    """Finds what would keep a step from running, and names the file and the line."""

    def __init__(self, registry: behave_types.StepRegistry) -> None:
        self._registry = registry
        self._defined: dict[tuple[str, str], bool] = {}

    def check(self, features: list[behave_types.Feature]) -> None:
        complaints: dict[str, None] = {}
        for feature in features:
            for line, complaint in self._complaints(feature):
                complaints[f"{shown(Path(feature.filename))}:{line}: {complaint}"] = None
                if len(complaints) >= _MOST_COMPLAINTS:
                    raise CannotRun("\n".join([*complaints, "There may be more."]))
        if complaints:
            raise CannotRun("\n".join(complaints))

    def _complaints(self, feature: behave_types.Feature) -> Iterator[tuple[int, str]]:
        parts: list[behave_types.Section] = [feature, *feature.walk_scenarios(with_outlines=True, with_rules=True)]
        parts += [part.background for part in parts if part.type in ("feature", "rule") and part.background]
        lost = [complaint for part in parts for complaint in self._lost_lines(feature, part)]
        yield from sorted(set(lost))
        if not feature.walk_scenarios(with_outlines=True) and not lost:
            yield feature.line, "this feature has no scenario."
        for part in parts:
            if part.type == "scenario_outline" and not part.scenarios:
                yield part.line, "this outline has no examples."
            elif part.type == "scenario_outline":
                yield from _misspelt_placeholders(part)
            elif part.type == "scenario":
                if not part.steps and not lost:
                    yield part.line, "this scenario has no steps."
                for step in part.all_steps:
                    if complaint := self._step_complaint(step, Path(feature.filename).parent):
                        yield step.line, complaint

    def _lost_lines(self, feature: behave_types.Feature, part: behave_types.Section) -> Iterator[tuple[int, str]]:
        """Lines that Gherkin took for description, but that were meant to do something."""
        for text in part.description:
            first, _, rest = text.partition(" ")
            head, colon, _ = text.partition(":")
            if (
                (colon and _near(head, _HEADINGS[1:5], 0.8))
                or head.lower().strip() in _HEADINGS[1:5]
                or (first.lower() == "scenario" and part.type in ("feature", "rule"))
            ):
                advice = _keyword_advice(text)
            elif self._is_step(text):
                advice = "Begin it with Given, When or Then."
            elif self._is_step(rest.strip()) or (_keyword_advice(first) and _nearest_step(rest, 0.8)):
                advice = _keyword_advice(first) or 'A step needs Given, When or Then, and "Scenario:" above it.'
            else:
                continue
            line = next(
                (n for n, raw in enumerate(feature.lines, 1) if n > part.line and raw.strip() == text), part.line
            )
            yield line, f'Gherkin would take "{text}" for description, and never run it. {advice}'

    def _is_step(self, text: str, kinds: tuple[str, ...] = ("given", "when", "then")) -> bool:
        if find_phrase(text):
            return True
        for kind in kinds:
            if (kind, text) not in self._defined:
                self._defined[kind, text] = self._registry.find_match(Step("", 0, kind, kind, text)) is not None
        return any(self._defined[kind, text] for kind in kinds)

    def _step_complaint(self, step: behave_types.Step, folder: Path) -> str:
        if phrase := find_phrase(step.name):
            try:
                phrase.values(step.name, step.text, step.table, folder)
            except ValueError as error:
                return (
                    f"{str(error).rstrip('.')}{'' if str(error).endswith('?') else '.'} In: {step.keyword} {step.name}"
                )
        elif not self._is_step(step.name, (step.step_type,)):
            own = [matcher.pattern for kind in self._registry.steps.values() for matcher in kind]
            nearest = _nearest_step(step.name, 0.0, [pattern for pattern in own if pattern not in VOCABULARY])
            return f'there is no step "{step.name}". The nearest is: {nearest}'
        return ""


def _misspelt_placeholders(outline: behave_types.Section) -> Iterator[tuple[int, str]]:
    """Behave leaves them as they stand. One that is like no column may be meant as text, such as <b>."""
    for columns in (examples.table.headings for examples in outline.examples if examples.table):
        for step in outline.steps:
            cells = [cell for row in step.table or () for cell in row.cells]
            for name in re.findall(r"<([\w -]+)>", " ".join([step.name, step.text or "", *cells])):
                if name not in columns and _near(name, tuple(column.lower() for column in columns), 0.7):
                    yield step.line, f"the examples have no column <{name}>. They have: {', '.join(columns)}."


def _nearest_step(text: str, cutoff: float, others: list[str] | None = None) -> str | None:
    def skeleton(step: str) -> str:
        return re.sub(r"\d+", "0", re.sub(QUOTED, '""', step.lower()))

    examples = [line for phrase in VOCABULARY.values() for line in example_steps(phrase.example)]
    by_skeleton = {skeleton(example): example for example in [*examples, *(others or ())]}
    return next((by_skeleton[each] for each in difflib.get_close_matches(skeleton(text), by_skeleton, 1, cutoff)), None)


def example_steps(example: str) -> list[str]:
    """The steps in a phrase's docstring, without their keywords."""
    return re.findall(r"^(?:Given|When|Then) (.+)", example, re.MULTILINE)
