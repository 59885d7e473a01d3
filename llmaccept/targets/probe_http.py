"""The plain calls around a run. They are not timed, but are analyzed and counted like any other."""

import asyncio

from llmaccept.client.plain import PlainTransport
from llmaccept.client.retry_after import RetryAfter
from llmaccept.client.transport import SendOptions
from llmaccept.targets.ceiling import within
from llmaccept.targets.server import Server
from llmaccept.wire.analyze import Analysis, analyze
from llmaccept.wire.model.exchange import Exchange, Request


def call(server: Server, request: Request, waits: bool = True) -> Analysis:
    transport, refusals = PlainTransport(server.endpoint), list[Exchange]()

    def send() -> list[Analysis]:
        sending = (
            RetryAfter().send(transport, request, SendOptions(), refusals.append) if waits else transport.send(request)
        )
        return [analyze(asyncio.run(sending))]

    (analysis,) = within(server.ceiling, [request], send)
    server.probe_requests += 1 + len(refusals)
    if usage := analysis.reply.usage:
        server.probe_tokens += usage.total
    return analysis
