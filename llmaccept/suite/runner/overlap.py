"""How many requests a server really serves at once."""

from llmaccept import filler
from llmaccept.client import loop
from llmaccept.client.timed import TimedTransport
from llmaccept.load.driver import drive
from llmaccept.load.profile import LoadProfile
from llmaccept.suite.scenario.experiments.flow import duration
from llmaccept.targets.ceiling import Unlimited, within
from llmaccept.targets.probes import simplest_prompt
from llmaccept.targets.server import Server
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.apis import APIS
from llmaccept.wire.model.prompt import Turn

MOST_AT_ONCE = 16
_FIRST_CROWD = 4  # so that a server that queues is not kept waiting by the whole crowd
_TOKENS = 8
_QUICK_MS = 25  # a run on such a server waits on its own CPU
_ONE_WAVE = 1.5  # times the quickest answer
_SPARE_TOKENS = 50_000  # under a ceiling


def find_overlap(server: Server, most: int) -> int:
    """It times a request alone, and then crowds of them. In doubt it is 1."""
    if server.ceiling and server.ceiling.left < _SPARE_TOKENS:
        return 1
    alone = min(_answer_times(server, 1), default=0.0)
    overlap = 1
    for crowd in sorted({min(most, _FIRST_CROWD), min(most, MOST_AT_ONCE)}) if alone > _QUICK_MS else ():
        overlap = max(overlap, served_at_once(alone, _answer_times(server, crowd)))
        if overlap < crowd:
            break
    return overlap


def served_at_once(alone: float, times: list[float]) -> int:
    """Those of the first wave. If they took turns on one processor, and so were all slow, it is fewer."""
    if not times:
        return 1
    wave = sum(time <= _ONE_WAVE * min(times) for time in times)
    return max(1, min(wave, int(_ONE_WAVE * wave * alone / min(times))))


def _answer_times(server: Server, count: int) -> list[float]:
    """In milliseconds, without those that were refused."""
    api, analyses = APIS[server.apis[0]], list[Analysis]()
    questions = [Turn("user", f"{filler.new_mark()}: write a long story.") for _ in range(count)]
    prompts = [simplest_prompt(server, turns=[each], max_tokens=max(_TOKENS, api.min_tokens)) for each in questions]
    requests = [server.generation(api, prompt) for prompt in prompts]

    async def send() -> list[Analysis]:
        async with TimedTransport(server.endpoint) as transport:
            await drive(transport.send, requests, LoadProfile(count), analyses.append)
        return analyses

    try:
        within(server.ceiling, requests, lambda: loop.run(send()))
    except Unlimited:
        return []
    server.probe_requests += len(analyses)
    server.probe_tokens += sum(each.reply.usage.total for each in analyses if each.reply.usage)
    return [duration(each)[1] for each in analyses if not each.unanswered]
