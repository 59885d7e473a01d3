"""The search for the smallest request that fails as a larger one does.

Halving finds one needed piece among thousands in a dozen requests. Then the texts that are left are trimmed, and at the
end each thing that is left is taken out once.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import NamedTuple

from llmaccept.incidents.pieces import Piece, Pieces, replaced, walk
from llmaccept.incidents.symptom import words_of
from llmaccept.incidents.trials import Stopped, Trials
from llmaccept.wire.api import Api
from llmaccept.wire.fields import MISSING
from llmaccept.wire.model.exchange import Json

Fails = Callable[[Json], bool]  # whether this request shows the symptom. It may raise to end the search.


class SearchEnd(NamedTuple):
    """Whether the search ran to its end, and a sentence for the user."""

    finished: bool
    sentence: str


def search(api: Api, trials: Trials) -> SearchEnd:
    """After `trials.begin`. The result is `trials.smallest`."""
    if trials.smallest is None or trials.symptom is None:
        return SearchEnd(True, "")
    pieces = Pieces(api, trials.smallest[0])
    try:
        if trials.fails(pieces.together([])):
            return SearchEnd(True, "Even the plainest request with this model and this token limit fails so.")
        _shrink(pieces, trials.fails, trials.symptom.words)
    except Stopped as stopped:
        return SearchEnd(False, f"There may be a smaller one: {stopped}.")
    except KeyboardInterrupt:
        return SearchEnd(False, "There may be a smaller one: the search was interrupted.")
    return SearchEnd(True, "Nothing more can go without losing the failure.")


def _shrink(pieces: Pieces, fails: Fails, named: frozenset[str]) -> None:
    """`named` are the words of the server's message, which may name the field."""
    whole = pieces.together(_needed(pieces, fails, named))
    for path, value in list(walk(whole)):
        if pieces.is_prose(path, value):
            whole = _trimmed(whole, path, re.findall(r"\s*\S{1,16}\s*|\s+", value), "", fails)
        elif path[0] == "headers" and isinstance(value, str):
            whole = _trimmed(whole, path, value.split(","), ",", fails)
    while smaller := next(filter(fails, _one_less(whole, pieces)), None):
        whole = smaller


def _needed(pieces: Pieces, fails: Fails, named: frozenset[str]) -> list[Piece]:
    """The last piece of the shortest run that fails is needed, and those after it are not."""
    likely = {piece for piece in pieces.all() if isinstance(piece[-1], str) and words_of(piece[-1]) & named}
    rest, needed = sorted(pieces.all(), key=lambda piece: piece not in likely), list[Piece]()

    def fails_with(count: int) -> bool:
        return fails(pieces.together([*needed, *rest[:count]]))

    while rest and not fails_with(0):
        first = sum(piece in likely for piece in rest)
        low, high = (1, first) if first and fails_with(first) else (first + 1, len(rest))
        count = min(len(rest), bisect_left(range(high), True, min(low, high), high, key=fails_with))
        needed.append(rest[count - 1])
        del rest[count - 1 :]
    return needed


def _trimmed(whole: Json, path: Piece, words: list[str], separator: str, fails: Fails) -> Json:
    """From its end, and then from its start."""

    def with_words(kept: list[str]) -> Json:
        return dict(replaced(whole, path, separator.join(kept)))

    words = words[: bisect_left(range(len(words)), True, 1, key=lambda count: fails(with_words(words[:count])))]
    words = words[-bisect_left(range(len(words)), True, 1, key=lambda count: fails(with_words(words[-count:]))) :]
    return with_words(words)


def _one_less(whole: Json, pieces: Pieces) -> Iterator[Json]:
    """The large things first."""
    values = dict(walk(whole))
    for path in sorted(values, key=len):
        holder = values.get(path[:-1])
        if not pieces.is_vital(path) and not (isinstance(holder, list) and len(holder) == 1):
            yield replaced(whole, path, MISSING)
