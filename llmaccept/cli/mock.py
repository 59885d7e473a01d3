"""`llmaccept mock`."""

import asyncio
import gc
import os
import signal
import ssl
import sys
import threading
from contextlib import suppress
from pathlib import Path

import msgspec

from llmaccept.descriptors import raise_descriptor_limit
from llmaccept.errors import CannotRun
from llmaccept.mock.faults import FAULTS
from llmaccept.mock.pacer import new_exact_loop
from llmaccept.mock.script import Script
from llmaccept.mock.server import Mock
from llmaccept.mock.serving import listening
from llmaccept.mock.settings import DEFAULT_MODEL, MODELS_VARIABLE, UPSTREAM_VARIABLE, Settings, UpstreamSettings
from llmaccept.mock.upstream import UpstreamMock
from llmaccept.quantities import Seconds


def main(
    port: int,
    host: str,
    api_key: str | None,
    script: Path | None,
    fault: str | None,
    list_faults: bool,
    context_size: int,
    cert: Path | None,
    key: Path | None,
    until_stdin_closes: bool,
) -> int:
    if list_faults:
        for kind in ("transport", "protocol", "behaviour"):
            print(kind.capitalize())
            print("".join(f"  {each.name:28}{each.apply.__doc__}\n" for each in FAULTS.values() if each.kind == kind))
        return 0
    if api_key == "":
        raise CannotRun("--api-key is empty.")
    models = tuple(filter(None, map(str.strip, os.environ.get(MODELS_VARIABLE, "").split(","))))
    settings = Settings(models or (DEFAULT_MODEL,), api_key, context_size, _stream_delay(), fault)
    if as_upstream := os.environ.get(UPSTREAM_VARIABLE):
        mock: Mock = UpstreamMock(settings, msgspec.json.decode(as_upstream, type=UpstreamSettings))
    else:
        mock = Mock(settings, Script(script))
    raise_descriptor_limit()
    gc.freeze()
    gc.set_threshold(20_000)  # collections make tokens late
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if until_stdin_closes:
        threading.Thread(target=_exit_with_stdin, daemon=True).start()
    try:
        with suppress(KeyboardInterrupt), asyncio.Runner(loop_factory=new_exact_loop) as runner:
            runner.run(_serve(mock, host, port, _tls(cert, key)))
    except CannotRun as error:
        if not until_stdin_closes:
            raise
        print(error)  # for the run that waits for the URL
        return 2
    return 0


async def _serve(mock: Mock, host: str, port: int, tls: ssl.SSLContext | None) -> None:
    async with listening(mock.handle, host, port, tls) as url:
        print(url, flush=True)
        await asyncio.Event().wait()


def _exit_with_stdin() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def _stream_delay() -> float | None:
    try:
        return Seconds.parse(text) if (text := os.environ.get("STREAM_DELAY_SECONDS")) else None
    except ValueError as error:
        raise CannotRun(f"STREAM_DELAY_SECONDS: {error}.") from None


def _tls(cert: Path | None, key: Path | None) -> ssl.SSLContext | None:
    if cert is None:
        if key:
            raise CannotRun("--key is the private key of --cert. For an API key, use --api-key.")
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(cert, key)
    except OSError as error:
        raise CannotRun(f"Cannot use {cert} and its key: {error.strerror}.") from None
    return context
