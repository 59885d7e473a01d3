"""Finding secrets in bytes: whole or in part, as they are or in any common encoding."""

import base64
import html
import re
from bisect import bisect_right
from collections.abc import Iterator

from ahocorasick_rs import BytesAhoCorasick

from llmaccept.targets.credentials import FIELD_ENDINGS, field_value

Span = tuple[int, int]
RUN = 8  # so many characters of a secret in a row are a secret too
_LAYERS = 3  # of escapes, as when a gateway quotes the JSON error of the server behind it
_ESCAPE = re.compile(
    rb'\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|([\\/"]))|%([0-9a-fA-F]{2})|&#?\w{1,8};',
)
_TELLING_ESCAPE = re.compile(rb"\\[ux/]|%[0-9a-fA-F]{2}|&#?\w{1,8};")
_WORD = re.compile(r"(?![a-z]*[^aeiouy]{5})(?=.*[aeiouy])[a-z]{1,13}", re.IGNORECASE)
_BEFORE_WORD, _AFTER_WORD = re.compile(rb"(?<![\w-])"), re.compile(rb'(?![\w-]|":)')


def is_plain_word(text: str) -> bool:
    return bool(_WORD.fullmatch(text)) and (text.islower() or text.isupper() or text.istitle())


class SecretSearch:
    """Searches for all secrets at once, in one pass."""

    def __init__(self, by_name: bool = True) -> None:
        """`by_name`, it also finds the value of any field whose name is that of a credential."""
        self._needles = set(FIELD_ENDINGS) if by_name else set()
        self._quotes_matter = False
        self._automaton: tuple[BytesAhoCorasick, list[bytes]] | None = None

    def add(self, secret: str, surely: bool) -> None:
        """Of a value that is not `surely` a secret, only runs of letters and digits count: the rest may be JSON."""
        words = [word for word in re.split(r"[\W_]+", secret) if is_plain_word(word)]
        runs = {secret[at : at + RUN] for at in range(len(secret) - RUN + 1)}
        runs = {run for run in runs if not any(run.strip("-_./+ ") in word for word in words)}
        for piece in (secret, *(run for run in runs if surely or run.isalnum())):
            self._needles.update(form.lower() for form in _forms(piece.encode(errors="replace")))
        self._quotes_matter |= '"' in secret or "\\" in secret
        self._automaton = None

    def spans(self, data: bytes) -> list[Span]:
        """In order, and apart. None begins or ends inside an escape, so JSON stays JSON when they are overwritten."""
        merged: list[Span] = []
        for start, end in sorted(self._search(data, _LAYERS)):
            before = data[max(0, start - 2 * RUN) : start]
            start -= (len(before) - len(before.rstrip(b"\\"))) % 2
            if merged and start <= merged[-1][1]:
                merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
            else:
                merged.append((start, end))
        return merged

    def _search(self, data: bytes, layers: int) -> Iterator[Span]:
        if self._automaton is None:
            self._automaton = BytesAhoCorasick(needles := list(self._needles)), needles
        automaton, needles = self._automaton
        for index, start, end in automaton.find_matches_as_indexes(data.lower(), overlapping=True):
            if needles[index] in FIELD_ENDINGS:
                yield from filter(None, [field_value(data, end - 1)])
            elif end - start >= RUN or (_BEFORE_WORD.match(data, start) and _AFTER_WORD.match(data, end)):
                yield start, end
        if layers and (_ESCAPE if self._quotes_matter else _TELLING_ESCAPE).search(data):
            inner = list(self._search(_ESCAPE.sub(_unescaped, data), layers - 1))
            yield from _in_escaped(inner, data) if inner else ()

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"_automaton": None}  # it cannot be pickled for a worker


def _forms(piece: bytes) -> Iterator[bytes]:
    yield from (
        piece,
        piece.replace(b" ", b"+"),
        piece.hex().encode(),
        piece.hex(" ").encode(),
        piece.hex(":").encode(),
    )
    yield piece.decode("latin-1").encode("utf-16-le")[:-1]  # which is also in its big-endian form
    for shift in range(3):
        # In base64, the first and last characters also depend on the bytes around the piece.
        encoded = base64.b64encode(b"\0" * shift + piece)
        own = encoded[(0, 2, 3)[shift] : 4 * (shift + len(piece)) // 3]
        if len(own) >= RUN:
            yield from (own, own.replace(b"+", b"-").replace(b"/", b"_"))


def _unescaped(escape: re.Match[bytes]) -> bytes:
    unicode, byte, itself, percent = escape.groups()
    if unicode:
        return chr(int(unicode, 16)).encode(errors="replace")
    if byte or percent:
        return bytes([int(byte or percent, 16)])
    return itself or html.unescape(escape[0].decode()).encode()


def _in_escaped(spans: list[Span], data: bytes) -> list[Span]:
    """Where spans of the unescaped bytes lie in the escaped ones."""
    ends, shifts = [0], [0]
    for escape in _ESCAPE.finditer(data):
        shifts.append(shifts[-1] + len(escape[0]) - len(_unescaped(escape)))
        ends.append(escape.end() - shifts[-1])

    def escaped(offset: int) -> int:
        return offset + shifts[bisect_right(ends, offset) - 1]

    return [(escaped(start), escaped(end)) for start, end in spans]
