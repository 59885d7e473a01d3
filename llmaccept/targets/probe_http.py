"""The plain calls around a run. They are not timed, but are analyzed and counted like any other."""

import asyncio

from llmaccept.client.plain import PlainTransport
from llmaccept.client.retry_after import RetryAfter
from llmaccept.client.transport import SendOptions
from llmaccept.targets.server import Server
from llmaccept.wire.analyze import Analysis, analyze
from llmaccept.wire.model.exchange import Exchange, Request


def call(server: Server, request: Request, waits: bool = True) -> Analysis:
    transport, refusals = PlainTransport(server.endpoint), list[Exchange]()
    sending = (
        RetryAfter().send(transport, request, SendOptions(), refusals.append) if waits else transport.send(request)
    )
    analysis = analyze(asyncio.run(sending))
    server.probe_requests += 1 + len(refusals)
    if usage := analysis.reply.usage:
        server.probe_tokens += usage.total
    return analysis
