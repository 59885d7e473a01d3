"""`llmaccept watch`."""

import asyncio
import gc
import os
import signal
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import quote, urlsplit

from llmaccept.client.tls import tls_context
from llmaccept.descriptors import raise_descriptor_limit
from llmaccept.errors import CannotRun, cannot_listen
from llmaccept.report.folder import Folder
from llmaccept.targets.address import Address, parse_address
from llmaccept.targets.server import split_path
from llmaccept.watch.handover import ENDINGS, Handover
from llmaccept.watch.judge import Judging
from llmaccept.watch.proxy import ClientSide, Destination

_LOOPBACK = "127.0.0.1"


def main(url: str, port: int, out: Path, save_all: bool, max_mb: float) -> int:
    address = parse_address(url)
    if address.login or address.query:
        raise CannotRun(
            "watch adds nothing to a request, so --url can have no login and no query. Give those to the client."
        )
    destination = _destination(address)
    os.umask(0o077)  # the traffic holds users' prompts
    raise_descriptor_limit()
    for ending in ENDINGS:
        # A shell's background job starts with SIGINT ignored, but nohup means it.
        if ending.name != "SIGHUP" or signal.getsignal(ending) is not signal.SIG_IGN:
            signal.signal(ending, signal.default_int_handler)
    gc.freeze()
    judging = Judging(address.host, destination.prefix, out, save_all, int(max_mb * 1e6))
    with Folder(out).locked("watch"), Handover(judging) as handover, asyncio.Runner() as runner:
        with suppress(KeyboardInterrupt):
            runner.run(_serve(destination, port, handover))
        with suppress(OSError):
            runner.run(handover.close())
        return handover.wait()


def _destination(address: Address) -> Destination:
    origin, (prefix, rest) = urlsplit(address.origin), split_path(address.path, exact=False)
    tls = tls_context(None) if origin.scheme == "https" else None
    authority = origin.netloc.encode("idna").decode()
    port = origin.port or (443 if tls else 80)
    return Destination(address.host, port, tls, authority, quote(prefix, "/%:@"), "/v1" * rest.startswith("/v1"))


async def _serve(destination: Destination, port: int, handover: Handover) -> None:
    await handover.open()
    try:
        server = await asyncio.get_running_loop().create_server(
            lambda: ClientSide(destination, handover.note), _LOOPBACK, port, backlog=4096
        )
    except OSError as error:
        raise cannot_listen(_LOOPBACK, port, error) from None
    with closing(server):
        print(f"http://{_LOOPBACK}:{server.sockets[0].getsockname()[1]}", flush=True)
        await asyncio.Event().wait()
