"""Failures of a connection, in words."""

import os
import ssl

CLOSED = "a closed connection"


def describe_failure(error: BaseException) -> str:
    """The cause in plain words, which unlike the libraries' own hold no address."""
    causes: list[BaseException] = [error]
    while (cause := causes[-1].__cause__ or causes[-1].__context__) and cause not in causes:
        causes.append(cause)
    for cause in reversed(causes):
        if isinstance(cause, ssl.SSLCertVerificationError):
            return f"a certificate that cannot be trusted ({cause.verify_message.partition(', cert')[0]})"
        if isinstance(cause, ssl.SSLError):
            return f"a failed TLS connection ({cause.reason})"
        if isinstance(cause, OSError) and cause.errno:
            return "a host name that does not resolve" if cause.errno < 0 else os.strerror(cause.errno).lower()
    text = " ".join(map(repr, causes))
    if "ProxyError" in text:
        return "a refusal by the proxy"
    if "Timeout" in text:
        return "no answer in time"
    if "malformed HTTP chunk" in text or "chunk size" in text:
        return "a malformed HTTP chunk"
    if "ContentEncodingError" in text:
        return "a body that cannot be decompressed"
    return "an answer that is not HTTP" if "BadStatusLine" in text or "BadHttp" in text else CLOSED
