"""The alterations that break the rules, as the modules beside this one list them."""

from llmaccept.wire.analyze import analyze
from llmaccept.wire.model.parts import Call
from tests.clients.stage import Alteration

BY_RULE = []


def wire(name, apis, change, **more):
    BY_RULE.append(Alteration(name, apis, wire=change, **more))


def reply(name, apis="", **more):
    return lambda change: BY_RULE.append(Alteration(name, apis, reply=change, **more))


def call_in(sample):
    return next(iter(analyze(sample.exchange).reply.calls), Call("", "", ""))
