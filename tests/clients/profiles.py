"""A client's profile as its trials give it, and how the one in the package differs from that."""

import msgspec
import yaml
from msgspec.structs import replace

from llmaccept.profiles.dress import addressed_by, dressed
from llmaccept.profiles.profile import Profile
from llmaccept.profiles.roster import FOLDER, clients_of
from llmaccept.wire.analyze import analyze
from llmaccept.wire.apis import APIS
from llmaccept.wire.error_format import ApiError
from llmaccept.wire.model.exchange import Request
from llmaccept.wire.model.prompt import Prompt, Turn
from llmaccept.wire.model.tools import Tool
from tests.clients.alterations import alterations
from tests.clients.alterations.content import UNSIGNED
from tests.clients.harms import agrees, measured, predicted
from tests.clients.sample import sampled
from tests.clients.shapes import shape_of, trait_facts, traits_in
from tests.clients.stage import SOUND, Alteration

_HEADING = '# Measured on the real client. Do not edit: "tox -e clients -- {id} --write" writes it anew.\n'
_TOOL = Tool("read", "Read.", {"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]})


def refusing(api, trait):
    """A server that refuses what the trait adds. Some clients then ask again without it."""

    def refuse(request):
        if trait in traits_in(api, [request], {}):
            raise ApiError(400, "This is not supported.")

    return Alteration(f"it refuses {trait}", request=refuse, reply=UNSIGNED.reply)


def profile_from(real, trials):
    """`trials` are by API, mode and the name of the alteration."""
    manners = {}
    for api in real.apis.split():
        sound, unsigned = (trials[api, True, each.name].exchanges for each in (SOUND, UNSIGNED))
        manner = manners[api] = sampled(sound, unsigned, real.is_agent)
        manner.traits = traits_in(APIS[api], [each.request for each in unsigned], manner.after_call)
        refused = {name: trials.get((api, True, refusing(APIS[api], name).name)) for name in manner.traits}
        manner.does_without = [name for name, trial in refused.items() if trial and trial.verdict != "broken"]
        for stream in real.streams:
            harms = measured([trials[api, stream, name] for name in alterations(api, stream)])
            setattr(manner, "streamed" if stream else "unstreamed", harms)
    return Profile(name=real.name, version=real.version, agent=real.is_agent or None, apis=manners)


def write(real, profile):
    fields = msgspec.to_builtins(profile)
    fields["apis"] = {api: {k: v for k, v in manner.items() if v != {}} for api, manner in fields["apis"].items()}
    text = yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, default_flow_style=None, width=116)
    (FOLDER / f"{real.id}.yaml").write_text(_HEADING.format(id=real.id) + text, encoding="utf-8")


def disagreements(real, trials):
    """Of the profile in the package."""
    if not (path := FOLDER / f"{real.id}.yaml").exists():
        yield "it has no profile"
        return
    kept, fresh = msgspec.yaml.decode(path.read_bytes(), type=Profile), profile_from(real, trials)
    if (kept.version, list(kept.apis)) != (fresh.version, list(fresh.apis)):
        yield f"its profile is of version {kept.version}, on {', '.join(kept.apis)}"
        return
    for client in clients_of(real.id, kept):
        api, own = client.api.name, fresh.apis[client.api.name]
        for name in set(own.traits) ^ set(client.manner.traits):
            yield f"{api}: it {'sends' if name in own.traits else 'does not send'} {name}"
        for name in ("base_path", "key_header", "query", "spelling", "opening_tools", "does_without"):
            if getattr(own, name) != getattr(client.manner, name):
                yield f"{api}: its {name} is {getattr(own, name)}"
        if abs(own.opening_tokens - client.manner.opening_tokens) > 0.2 * own.opening_tokens:
            yield f"{api}: its opening request has {own.opening_tokens} tokens"
        for alteration in (SOUND, UNSIGNED):
            yield from (f"{api}: {each}" for each in _misfits(client, trials[api, True, alteration.name].exchanges))
        for (on, stream, name), trial in trials.items():
            if (
                on == api
                and name in alterations(api, stream)
                and not agrees(expected := predicted(client, trial), trial)
            ):
                mode = "streamed" if stream else "unstreamed"
                yield f'{api}, {mode}: "{name}" {expected} it, says its profile. It was {trial.verdict}: {trial.why}'


def _misfits(client, exchanges):
    """Our requests in its manner, held against its own, on the same reply."""
    first, api = analyze(exchanges[0]), client.api
    said, limit = first.reply.first, first.prompt.max_tokens
    question = [Turn("user", "Read it.")]
    apart = {fact for name in client.manner.traits for fact in trait_facts(api)[name][0]}
    for exchange, turns in zip(
        exchanges, (question, [*question, said.as_turn(), Turn("tool", [said.calls[0].result("Done.")])]), strict=True
    ):
        prompt = Prompt(model="m", instructions=Turn("system", "Hi."), turns=turns, tools=[_TOOL], max_tokens=limit)
        request = api.encode_request(dressed(replace(prompt, stream=True), client))
        ours = shape_of(addressed_by(client, Request("POST", request.path, dict(api.headers), request.body), set()))
        theirs = shape_of(exchange.request)
        yield from (f"it sends {fact}, and its profile does not" for fact in sorted(theirs - ours - apart))
        yield from (f"its profile sends {fact}, and it does not" for fact in sorted(ours - theirs))
