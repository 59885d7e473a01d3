"""Giving aiohttp's parser many reads at once, and still knowing which part of the body came in which."""

from collections.abc import Callable

import aiohttp

_CHUNK = b"%x\r\n%b\r\n"


def body_sizes(reads: list[bytes], feed: Callable[[bytes], None], content: aiohttp.StreamReader) -> list[int]:
    """The body's size after each read, up to its end.

    aiohttp's cost is by the chunk. So once it has shown that a read was one whole chunk, any more such reads go to it
    as a single chunk.
    """
    sizes: list[int] = []
    joined: list[bytes] = []
    size, between_chunks = content.total_bytes, False

    def feed_joined() -> None:
        if payload := b"".join(joined):
            feed(_CHUNK % (len(payload), payload))
            joined.clear()

    for data in reads:
        payload = data[data.find(b"\n") + 1 : -2]
        is_chunk = payload and _CHUNK % (len(payload), payload) == data
        if is_chunk and between_chunks:
            joined.append(payload)
            size += len(payload)
        else:
            feed_joined()
            feed(data)
            between_chunks = bool(is_chunk) and content.total_bytes == size + len(payload)
            size = content.total_bytes
            if content.is_eof():
                return [*sizes, size]
        sizes.append(size)
    feed_joined()
    return sizes
