"""Regular expressions from scenarios, with a limit on their time."""

import re
import re._parser as regex_parser  # type: ignore[import-not-found]

import regex

from llmaccept.errors import CannotRun

_MOST_SECONDS = 2
_LONGEST_MATCH = 100_000  # the engine spells out each repeat that a match must have
_LOOKS_TO_THE_END = re.compile(r"(?<!\\)\$|\\Z|\(\?!")


class Pattern:
    """Making one raises ValueError."""

    def __init__(self, text: str) -> None:
        self.text = text
        if not text:
            raise ValueError("an empty pattern matches anything")
        try:
            if regex_parser.parse(text).getwidth()[0] > _LONGEST_MATCH:
                raise ValueError(f"this pattern needs more than the limit of {_LONGEST_MATCH:,} characters")
            self._compiled = regex.compile(text)
        except (re.error, regex.error, OverflowError) as error:
            raise ValueError(f"this is not a regular expression ({error})") from None

    def is_in(self, text: str) -> bool:
        try:
            return self._compiled.search(text, timeout=_MOST_SECONDS) is not None
        except TimeoutError:
            raise CannotRun(f"The pattern took over {_MOST_SECONDS} s. Avoid a repeat within a repeat.") from None

    @property
    def looks_to_the_end(self) -> bool:
        """Whether more text could undo a match."""
        return _LOOKS_TO_THE_END.search(self.text) is not None
