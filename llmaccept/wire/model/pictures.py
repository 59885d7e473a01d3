"""A picture to send where any will do."""

import base64
import struct
import zlib

from llmaccept.wire.model.parts import Image


def red_square() -> Image:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header, rows = struct.pack(">IIBBBBB", 64, 64, 8, 2, 0, 0, 0), (b"\0" + b"\xff\0\0" * 64) * 64
    png = b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")
    return Image("image/png", base64.b64encode(png).decode())
