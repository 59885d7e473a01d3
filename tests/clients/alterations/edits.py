"""Small changes to a reply on the wire. Each takes a Sample, and returns a new one."""

import json
import re
from contextlib import suppress

from tests.exchanges import Unchanged


def sub(pattern, new, count=0):
    return lambda sample: sample.sub(pattern, new, count)


def drop(pattern):
    return streamed(lambda sample: sample.drop(pattern))


def twice(pattern):
    return streamed(lambda sample: sample.twice(pattern))


def insert(position, frame):
    return streamed(lambda sample: sample.insert(position, frame))


def frames(change):
    return streamed(lambda sample: sample.frames(change))


def moved(pattern, steps):
    """The first event that matches goes that many places later."""

    def change(old):
        at = next((at for at, frame in enumerate(old) if re.search(pattern, frame)), None)
        if at is None:
            raise Unchanged
        rest = old[:at] + old[at + 1 :]
        return [*rest[: at + steps], old[at], *rest[at + steps :]]

    return frames(change)


def within(event, pattern, new):
    """Only in the events that match."""
    return frames(lambda old: [re.sub(pattern, new, each) if re.search(event, each) else each for each in old])


def counting(pattern, template):
    """Each match gets the next number."""

    def change(sample):
        pieces = re.split(pattern, sample.text)
        return sample.with_text("".join(p + template % at for at, p in enumerate(pieces[:-1])) + pieces[-1])

    return change


def payloads(change):
    """`change` edits a list of the JSON objects, in place."""

    def edit(sample):
        if not _is_stream(sample):
            change(bodies := [json.loads(sample.text)])
            return sample.with_text(_compact(bodies[0]))
        bodies = [json.loads(data) for data in re.findall(r"(?m)^data: (\{.*)$", sample.text)]
        change(bodies)
        named, ending = "event: " in sample.text, "data: [DONE]\n\n" * ("data: [DONE]" in sample.text)
        names = re.findall(r"(?m)^event: .*\n", sample.text) if named else [""] * len(bodies)
        if len(names) != len(bodies):
            names = [f"event: {body['type']}\n" if named else "" for body in bodies]
        return sample.with_text("".join(f"{n}data: {_compact(b)}\n\n" for n, b in zip(names, bodies)) + ending)  # noqa: B905

    return edit


def both(*changes):
    def edit(sample):
        for change in changes:
            sample = change(sample)
        return sample

    return edit


def any_of(*changes):
    """Each that has something to change."""

    def edit(sample):
        changed = sample
        for change in changes:
            with suppress(Unchanged):
                changed = change(changed)
        return sample.with_text(changed.text)

    return edit


def streamed(change):
    return _only(True, change)


def unstreamed(change):
    return _only(False, change)


def _only(stream, change):
    def edit(sample):
        if _is_stream(sample) != stream:
            raise Unchanged
        return change(sample)

    return edit


def _is_stream(sample):
    return not sample.text.startswith("{")


def _compact(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)
