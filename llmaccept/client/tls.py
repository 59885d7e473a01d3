"""TLS, with a way to decrypt a read that does not go through asyncio."""

import ssl
from typing import Any, cast

_RECORD_BYTES = 16384


class Decrypting(ssl.SSLObject):
    """One connection's state."""

    incoming: ssl.MemoryBIO

    def read(self, len: int = 1024, buffer: Any = None) -> bytes:
        """asyncio would allocate 256 KB for each record."""
        return ssl.SSLObject.read(self, _RECORD_BYTES if buffer is None else len, buffer)

    def decrypted(self, reads: list[bytes]) -> list[bytes]:
        """The whole records of each read. An error or the end stays, for asyncio to find at its next read."""
        incoming, read, plain = self.incoming, super().read, []
        for data in reads:
            incoming.write(data)
            text = b""
            try:
                while incoming.pending and (record := read(_RECORD_BYTES)):
                    text += record
            except ssl.SSLError:
                pass
            plain.append(text)
        return plain


class _Context(ssl.SSLContext):
    sslobject_class = Decrypting

    def wrap_bio(self, incoming: ssl.MemoryBIO, *args: Any, **kwargs: Any) -> ssl.SSLObject:
        wrapped: Any = super().wrap_bio(incoming, *args, **kwargs)
        wrapped.incoming = incoming
        return cast(Decrypting, wrapped)


def tls_context(ca_file: str | None) -> ssl.SSLContext:
    context = ssl.create_default_context(cafile=ca_file)
    context.set_alpn_protocols(["http/1.1"])
    context.__class__ = _Context  # so that it has all of Python's defaults
    return context
