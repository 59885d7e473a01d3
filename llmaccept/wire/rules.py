"""The rulebook. `llmaccept rules` and docs/rules.md are made from this table.

must: in its usual form, a real client raises or gets something wrong; or the reply contradicts the request.
should: clients cope with its usual form, or the specification allows it, or a weak model can explain it.

The levels and the harms follow the trials of `tox -e clients`. The profiles say which client each finding harms.
"""

from dataclasses import dataclass
from typing import Literal

Level = Literal["must", "should"]


@dataclass(frozen=True, eq=False)
class Rule:
    """One thing that must hold. Users' targets and histories hold its id, so that never changes."""

    id: str
    level: Level
    source: str
    promise: str
    harm: str  # what breaks for clients
    makes_unreadable: bool  # breaking it loses part of the reply
    needs_intact: bool  # on an unreadable reply, its finding is only a consequence
    may_blame_model: bool  # a weak model can explain it, so one finding says nothing about a client


RULES: dict[str, Rule] = {}

_HTTP = "RFC 9110"
_SSE = "WHATWG HTML, server-sent events"
_FETCH = "WHATWG Fetch"
_OPENAI = "OpenAI's OpenAPI description"
_OPENAI_SDK = "the openai SDKs"
_OPEN_RESPONSES = "Open Responses"
_ANTHROPIC = "Anthropic's API reference and SDKs"
_GOOGLE = "Google's API definition and google-genai"
_VENDORS = "each vendor's reference"
_PARSERS = "the parsers of vLLM and SGLang"
_OWN = "llmaccept's own"
_HABIT = "how the vendors' servers behave"


def _rule(
    id: str,
    level: Level,
    source: str,
    *,
    promise: str,
    harm: str,
    makes_unreadable: bool = False,
    needs_intact: bool = False,
    may_blame_model: bool = False,
) -> Rule:
    RULES[id] = Rule(
        id, level, source, promise, harm, makes_unreadable, needs_intact or makes_unreadable, may_blame_model
    )
    return RULES[id]


# fmt: off
HTTP_UNREACHABLE = _rule("http.unreachable", "must", _HTTP, makes_unreadable=True,
    promise="The server takes the connection.",
    harm="Nothing works.")
HTTP_BROKEN = _rule("http.broken", "must", _HTTP, makes_unreadable=True,
    promise="The response arrives to its end.",
    harm="Clients raise a connection error, and the answer is lost.")
HTTP_TIMEOUT = _rule("http.timeout", "must", _HTTP, makes_unreadable=True,
    promise="The response keeps coming, and ends in time.",
    harm="Clients hang until their own timeout.")
HTTP_TOO_LARGE = _rule("http.too-large", "must", _HTTP, makes_unreadable=True,
    promise="The response stays under the size limit.",
    harm="Clients run out of memory.")
HTTP_REDIRECT = _rule("http.redirect", "must", _HTTP, makes_unreadable=True,
    promise="The API answers at its own address.",
    harm="A redirect turns a POST into a GET, or takes the key to another host.")
HTTP_NOT_JSON = _rule("http.not-json", "must", _VENDORS, makes_unreadable=True,
    promise="An unstreamed reply is one JSON object.",
    harm="SDKs raise, or return a string in place of a reply.")
HTTP_UTF8 = _rule("http.utf8", "must", _SSE, makes_unreadable=True,
    promise="The body is valid UTF-8.",
    harm="Clients raise, or show broken characters.")
HTTP_BOM = _rule("http.bom", "must", _OPENAI_SDK,
    promise="The body has no byte order mark.",
    harm="Some clients raise, or lose the first event.")
HTTP_CONTENT_TYPE = _rule("http.content-type", "must", _SSE,
    promise="A stream is text/event-stream, and any other reply application/json.",
    harm="The Node SDKs misread an unstreamed reply, and a browser's EventSource refuses a stream.")
HTTP_MODE = _rule("http.mode", "must", _VENDORS,
    promise="The reply is streamed if, and in the form that, the request asks.",
    harm="Clients read an empty stream, or fail to parse the reply.")
HTTP_RETRY_AFTER = _rule("http.retry-after", "should", _HTTP,
    promise="Retry-After is a number of seconds or a date.",
    harm="Clients ignore it and retry too soon.")
REQUEST_REFUSED = _rule("request.refused", "must", _VENDORS,
    promise="A scenario's valid request is answered.",
    harm="Clients get an error in place of an answer.")
TRAIT_REFUSED = _rule("trait.refused", "must", _OWN,
    promise="A request with a trait of real clients is answered, like the same request without it.",
    harm="The clients that send it get an error, or nothing, in place of an answer.")
TRAIT_DROPPED = _rule("trait.dropped", "must", _OWN,
    promise="What a request holds in a trait reaches the model, and so counts as input.",
    harm="The model answers without having seen it, and nobody is told.")
CLIENT_REFUSED = _rule("client.refused", "must", _OWN,
    promise="Each request of a tool turn in a client's manner is answered.",
    harm="That client gets an error in place of an answer.")
CLIENT_DROPPED = _rule("client.dropped", "must", _OWN,
    promise="A client's tools, results and system texts reach the model, and so count as input.",
    harm="The model answers that client without having seen them.")
CLIENT_TOO_LARGE = _rule("client.too-large", "must", _OWN,
    promise="The context has room for a client's opening request.",
    harm="That client is refused, or loses most of its prompt.")
KEY_IGNORED = _rule("key.ignored", "must", _VENDORS,
    promise="A scenario's request with no key, or a wrong one, is not answered.",
    harm="Anyone who can reach the server can use the model.")
KEY_HEADER = _rule("key.header", "must", _VENDORS,
    promise="A scenario's key is taken in the header of its API.",
    harm="That API's SDKs are refused, unless they are set up to send another header.")
RUN_NO_ANSWER = _rule("run.no-answer", "must", _OWN,
    promise="On each API and mode, each kind of question that a run asks gets some answer.",
    harm="Nothing shows that clients get any.")
RUN_NO_CALL = _rule("run.no-call", "must", _OWN,
    promise="On each API and mode, a run of the tool scenarios sees a call with arguments.",
    harm="Nothing shows that agents get any.")
RUN_UNJUDGED = _rule("run.unjudged", "must", _OWN,
    promise="A run judges each scenario of your own on some API.",
    harm="A requirement is taken as met, though it was never tested.")
RUN_BUDGET = _rule("run.budget", "must", _OWN,
    promise="A run judges each budget that is set.",
    harm="A slow server is taken for a fast one.")
STREAM_DIFFERS = _rule("stream.differs", "must", _VENDORS,
    promise="A scenario's repeatable request gives the same reply streamed and not.",
    harm="What users see depends on a setting of their client.")

GATEWAY_UNREACHED = _rule("gateway.unreached", "must", _OWN,
    promise="A scenario's request through a gateway reaches the upstream.",
    harm="The answer comes from a cache or from another model, or the question was lost.")
GATEWAY_REQUEST = _rule("gateway.request-changed", "must", _OWN,
    promise="What a scenario sends reaches the upstream, where its API has a place for that.",
    harm="The model works from another request than the client's, and nobody is told.")
GATEWAY_REPLY = _rule("gateway.reply-changed", "must", _OWN,
    promise="What a scenario's upstream answers reaches the client, where its API has a place for that.",
    harm="Clients lose part of the reply, misread its ending, or bill the wrong counts.")
GATEWAY_FAILURE_HIDDEN = _rule("gateway.failure-hidden", "must", _OWN,
    promise="A scenario's client sees that the upstream failed.",
    harm="Clients take half an answer, or none, for a whole one.")
GATEWAY_NOT_RETRIABLE = _rule("gateway.not-retriable", "must", _OWN,
    promise="A failure of a scenario's upstream that can be retried stays so.",
    harm="Clients give up on a request that would have worked a moment later.")
GATEWAY_RETRY_AFTER = _rule("gateway.retry-after", "must", _HTTP,
    promise="The wait that a scenario's upstream asks for reaches the client.",
    harm="Clients retry too soon, and use up their tries.")
GATEWAY_RETRIES = _rule("gateway.retries", "must", _HTTP,
    promise="A scenario's upstream gets few tries, and none before the time that it asked for.",
    harm="An upstream that is overloaded gets still more load, and each try may be billed.")
GATEWAY_KEY_SHOWN = _rule("gateway.key-shown", "must", _OWN,
    promise="A scenario's client never sees the key that the gateway sends to the upstream.",
    harm="Any client can take that key, and use the upstream without the gateway.")
GATEWAY_NO_RECOVERY = _rule("gateway.no-recovery", "must", _OWN,
    promise="After a scenario's failure, the next request works, or does once the gateway has cooled down.",
    harm="One user's failed request fails another's.")
GATEWAY_RUNS_ON = _rule("gateway.runs-on", "must", _OWN,
    promise="A scenario's client that leaves ends the upstream's request.",
    harm="Answers that nobody reads are generated to their end, and billed.")

CORS_ORIGIN = _rule("cors.origin", "must", _FETCH,
    promise='Access-Control-Allow-Origin, if sent, is "*" or the origin of the caller.',
    harm="Browsers withhold the reply.")
CORS_HEADERS = _rule("cors.headers", "must", _FETCH,
    promise="A preflight that admits the origin admits the headers asked for.",
    harm="Browsers never send the request.")
CORS_WILDCARD = _rule("cors.wildcard", "should", _FETCH,
    promise='A preflight names Authorization, which "*" does not cover.',
    harm="Browsers that follow the standard never send the request.")
CORS_PREFLIGHT_KEY = _rule("cors.preflight-key", "should", _FETCH,
    promise="A preflight needs no key.",
    harm="Browsers send none with it, so no web page can call the server.")

ERROR_STATUS_200 = _rule("error.status-200", "must", _VENDORS, makes_unreadable=True,
    promise="A refusal has an error status.",
    harm="Clients take the error for an empty reply, or lose its message.")
ERROR_SHAPE = _rule("error.shape", "must", _VENDORS,
    promise="An error is a JSON object with a message.",
    harm="Clients cannot tell users what went wrong.")
ERROR_GARBLED = _rule("error.garbled", "must", _HABIT,
    promise="An error's message is readable text.",
    harm="Users see noise, and clients cannot tell what to do.")
ERROR_DETAIL = _rule("error.detail", "should", _VENDORS,
    promise="An error has the envelope, types and codes of its API.",
    harm="Code that branches on the kind of error takes the wrong branch.")
ERROR_IN_STREAM = _rule("error.in-stream", "must", _VENDORS, makes_unreadable=True,
    promise="A failure inside a stream is sent as the error event of its API.",
    harm="Clients miss the failure, or lose its message.")
ERROR_BLAMES_SERVER = _rule("error.blames-server", "should", _VENDORS,
    promise="A bad request gets a 4xx status, not a 5xx.",
    harm="SDKs retry a request that can never work, and monitors report an outage.")
ERROR_TOO_LONG = _rule("error.too-long", "should", _VENDORS,
    promise="The error for a prompt that is too long says so in the words of its API.",
    harm="Agents do not know that they should compact the conversation, and stay stuck.")
ERROR_BAD_REQUEST_ACCEPTED = _rule("error.bad-request-accepted", "should", _VENDORS,
    promise="A request with no prompt is refused.",
    harm="A client's bug looks like a strange answer.")

STREAM_PAYLOAD = _rule("stream.payload", "must", _SSE, makes_unreadable=True,
    promise="Each event holds one JSON object.",
    harm="SDKs raise, or lose that part of the answer.")
STREAM_CUT = _rule("stream.cut", "must", _VENDORS, makes_unreadable=True,
    promise="A stream reaches its last event.",
    harm="Clients raise, or return half an answer as if it were whole.")
STREAM_UNTERMINATED = _rule("stream.unterminated", "must", _SSE, needs_intact=True,
    promise="The last event ends with a blank line.",
    harm="Clients lose the last event, and with it the ending or the counts.")
STREAM_DATALESS = _rule("stream.dataless", "must", _OPENAI_SDK,
    promise="Every frame has data, but for comments in a stream without ids.",
    harm="SDKs raise on the empty payload.")
STREAM_STRAY_LINE = _rule("stream.stray-line", "should", _SSE,
    promise="Every line is an SSE field or a comment.",
    harm="Clients drop the line.")
STREAM_AFTER_END = _rule("stream.after-end", "must", _VENDORS,
    promise="Nothing follows the last event.",
    harm="Clients lose what comes late, such as the counts.")
STREAM_DONE_MARKER = _rule("stream.done-marker", "should", _OPENAI, needs_intact=True,
    promise="[DONE] ends a Chat or Completions stream, once, and no Messages stream.",
    harm="The measured clients cope, but one that waits for the marker reports a broken stream.")
STREAM_ID = _rule("stream.id", "must", _OPENAI,
    promise="A Responses stream keeps one id.",
    harm="OpenAI's stream helpers raise.")
STREAM_METADATA = _rule("stream.metadata", "should", _OPENAI,
    promise="A stream keeps its creation time, its model and, on other APIs, its id.",
    harm="Logs disagree about one reply, and a client that goes by the id splits the answer.")
STREAM_LINGERS = _rule("stream.lingers", "should", _HABIT,
    promise="The body ends within a second of the last event.",
    harm="Clients that read to the end wait for nothing.")

SHAPE_FIELD = _rule("shape.field", "must", _VENDORS,
    promise="Each field that clients rely on is there, with the right type.",
    harm="SDKs crash, or hand on a wrong value.")
SHAPE_DETAIL = _rule("shape.detail", "should", _VENDORS,
    promise="Each other field of the specification is there, with the right type.",
    harm="Most clients cope, but one that checks that field refuses the reply.")
SHAPE_UNKNOWN_EVENT = _rule("shape.unknown-event", "should", _OPEN_RESPONSES,
    promise="Events, blocks and deltas have the types of the API.",
    harm="Clients drop the event, and some stream helpers raise.")

MODEL_SUBSTITUTED = _rule("model.substituted", "should", _HABIT,
    promise="The reply names the model that was asked for, or a version of it.",
    harm="Unless that name is an alias, a typo or a fallback goes unnoticed.")
CHOICE_INDEX = _rule("choice.index", "must", _OPENAI, makes_unreadable=True,
    promise="Choices are numbered from 0, each once.",
    harm="SDKs raise, or scatter one answer over many choices.")
CHOICE_COUNT = _rule("choice.count", "must", _VENDORS, needs_intact=True,
    promise="There are as many choices as were asked for.",
    harm="Clients index a choice that is not there.")
CHAT_ROLE = _rule("chat.role", "must", _OPENAI_SDK, needs_intact=True,
    promise="A Chat reply names the assistant role.",
    harm="Stream helpers raise, and the message cannot be sent back.")
CHAT_ROLE_REPEATED = _rule("chat.role-repeated", "must", _OPENAI_SDK,
    promise="A Chat stream names the role once.",
    harm='The Python stream helper sends back the role "assistantassistant", which is refused.')

FINISH_MISSING = _rule("finish.missing", "must", _VENDORS, needs_intact=True,
    promise="Each choice ends with a finish reason.",
    harm="Clients raise, never run the tool, or ask again without end.")
FINISH_UNKNOWN = _rule("finish.unknown", "must", _VENDORS,
    promise="The finish reason is a word of this API.",
    harm="Clients that go by the reason never run the tool, or ask again without end.")
FINISH_UNFAMILIAR = _rule("finish.unfamiliar", "should", _VENDORS,
    promise="Where the list of finish reasons grows, the reason is on it.",
    harm="Clients that go by the reason never run the tool, though a vendor may add reasons.")
FINISH_FAILED = _rule("finish.failed", "must", _GOOGLE, makes_unreadable=True,
    promise="The finish reason does not say that generation failed.",
    harm="Clients get status 200 and no answer, and agents stop without a word.")
FINISH_EARLY = _rule("finish.early", "should", _VENDORS,
    promise="Nothing more is generated after the finish reason.",
    harm="The measured clients cope, but one that stops at the finish reason loses the rest.")
FINISH_CALLS_ABSENT = _rule("finish.calls-absent", "must", _VENDORS, needs_intact=True,
    promise="A reply that says it calls a tool holds a call.",
    harm="Agents look for a call, and crash or loop.")
FINISH_CALLS_UNREPORTED = _rule("finish.calls-unreported", "should", _HABIT, needs_intact=True,
    promise='A Chat reply that chose to call a tool ends with "tool_calls".',
    harm="The measured clients cope, but an agent that goes by the finish reason never runs the tool.")
FINISH_CUT_CALL = _rule("finish.cut-call", "must", _VENDORS, needs_intact=True,
    promise="A tool call that the token limit cut is reported as cut.",
    harm="Agents run a call with half its arguments.")
FINISH_CAP_UNREPORTED = _rule("finish.cap-unreported", "should", _VENDORS, needs_intact=True,
    promise="A reply that uses every allowed token says that it hit the limit.",
    harm="Unless it ended on just that token, clients take a cut answer for a whole one.")
FINISH_CAP_UNREACHED = _rule("finish.cap-unreached", "should", _VENDORS, needs_intact=True,
    promise="A reply that says it hit the token limit came near it.",
    harm="Unless the context was full, clients continue an answer that was whole.")

LIMIT_TOKENS = _rule("limit.tokens", "must", _VENDORS, needs_intact=True,
    promise="The token limit holds.",
    harm="Clients pay and wait for more than they allowed.")
LIMIT_TOKENS_BY_ONE = _rule("limit.tokens-by-one", "should", _HABIT, needs_intact=True,
    promise="On Gemini, the count does not pass the token limit even by one, as Google's own sometimes does.",
    harm="Code that holds the count against its limit is surprised.")
LIMIT_STOP = _rule("limit.stop", "must", _VENDORS, needs_intact=True,
    promise="The text ends before the first stop sequence.",
    harm="Parsers get text that the client ruled out.")
LIMIT_STOP_KEPT = _rule("limit.stop-kept", "should", _HABIT, needs_intact=True,
    promise="On Messages, the stop sequence that ended the text is left out of it.",
    harm="Parsers get a delimiter that they do not expect.")

TOOLS_INDEX = _rule("tools.index", "must", _OPENAI_SDK, makes_unreadable=True,
    promise="Streamed calls are numbered from 0, each with its own index.",
    harm="SDKs raise, or glue two calls into one.")
TOOLS_HEAD = _rule("tools.head", "must", _VENDORS, needs_intact=True,
    promise="A call has its id, type and name.",
    harm="Agents cannot run the call, or cannot send its result back.")
TOOLS_HEAD_REPEATED = _rule("tools.head-repeated", "must", _OPENAI_SDK,
    promise="A streamed call gives its id and name once.",
    harm="Some clients join the repeats into one wrong id or name.")
TOOLS_FRAGMENT_REPEATED = _rule("tools.fragment-repeated", "must", _OPENAI_SDK,
    promise="The Chat chunk that opens a call holds it once.",
    harm="Some clients take it for two calls, and lose part of the arguments.")
TOOLS_DUPLICATE_ID = _rule("tools.duplicate-id", "must", _VENDORS, needs_intact=True,
    promise="The calls of one reply have distinct ids.",
    harm="Results are matched to the wrong call.")
TOOLS_ARGUMENTS = _rule("tools.arguments", "must", _VENDORS, needs_intact=True,
    promise="The arguments of a finished call are a JSON object.",
    harm="Agents crash when they parse them.")
TOOLS_STRICT_SCHEMA = _rule("tools.strict-schema", "must", _VENDORS, needs_intact=True,
    promise="The arguments of a strict tool fit its schema.",
    harm="Tools get values that they were promised never to see.")
TOOLS_SCHEMA = _rule("tools.schema", "should", _VENDORS, needs_intact=True, may_blame_model=True,
    promise="The arguments of any other tool fit its schema.",
    harm="The tool fails, though the model may be to blame.")
TOOLS_CHOICE = _rule("tools.choice", "must", _VENDORS, needs_intact=True,
    promise="A required or named tool is called.",
    harm="Code that forced a call gets prose, or another call.")
TOOLS_CHOICE_CUT = _rule("tools.choice-cut", "should", _VENDORS, needs_intact=True,
    promise="A forced call begins before the token limit is spent.",
    harm="Code that forced a call gets none, though the model may be to blame.")
TOOLS_FORBIDDEN = _rule("tools.forbidden", "must", _VENDORS, needs_intact=True,
    promise="No tool is called when none is offered or allowed.",
    harm="Agents run a tool that the client ruled out.")
TOOLS_UNOFFERED = _rule("tools.unoffered", "must", _VENDORS, needs_intact=True,
    promise="A required or strict call names a tool that was offered.",
    harm="Agents look up a tool that does not exist.")
TOOLS_INVENTED = _rule("tools.invented", "should", _VENDORS, needs_intact=True, may_blame_model=True,
    promise="Any other call names a tool that was offered.",
    harm="Agents look up a tool that does not exist, though the model may be to blame.")
TOOLS_PARALLEL = _rule("tools.parallel", "must", _VENDORS, needs_intact=True,
    promise="There is at most one call when parallel calls are off.",
    harm="Agents run the first call only, and the next turn is refused.")
TOOLS_AS_TEXT = _rule("tools.as-text", "should", _PARSERS, needs_intact=True, may_blame_model=True,
    promise="A call of an offered tool is not written out in the text.",
    harm="Users see JSON and the tool never runs, though the model may be to blame.")

JSON_SYNTAX = _rule("json.syntax", "must", _VENDORS, needs_intact=True,
    promise="An answer that was asked for as JSON is JSON.",
    harm="Clients crash when they parse it.")
JSON_STRICT_SCHEMA = _rule("json.strict-schema", "must", _VENDORS, needs_intact=True,
    promise="A finished answer fits the schema that it must follow.",
    harm="Clients get data that they were promised never to see.")
JSON_SCHEMA = _rule("json.schema", "should", _VENDORS, needs_intact=True,
    promise="Any other answer fits its schema, as when that is not strict.",
    harm="Validation fails, though the model may be to blame.")

TEXT_MARKUP = _rule("text.markup", "must", _PARSERS,
    promise="No template markup reaches the text, the reasoning or a call.",
    harm="Users see the model's control tokens, and the calls inside them never run.")
TEXT_MARKUP_EXCUSED = _rule("text.markup-excused", "should", _PARSERS, may_blame_model=True,
    promise="No tool markup shows with tools off, in a cut call or as a copy.",
    harm="Users see control tokens, though the model or the limit may be to blame.")
TEXT_BROKEN_CHARACTER = _rule("text.broken-character", "must", _SSE, needs_intact=True,
    promise="Characters arrive whole and in their own encoding.",
    harm="Users see replacement marks or gibberish in place of accents and emoji.")
TEXT_SPLIT_CHARACTER = _rule("text.split-character", "should", _HABIT, needs_intact=True,
    promise="A character that the token limit splits is left out.",
    harm="The answer ends in a replacement mark.")
TEXT_REPEATED = _rule("text.repeated", "should", _VENDORS, may_blame_model=True,
    promise="Each delta holds only new text.",
    harm="Users see the answer twice, unless the model repeated itself.")
TEXT_EMPTY = _rule("text.empty", "should", _HABIT, needs_intact=True, may_blame_model=True,
    promise="A reply that ended by itself holds an answer, and no empty block.",
    harm="Users get nothing, or the reply is refused when it is sent back.")
TEXT_ECHO = _rule("text.echo", "must", _OPENAI, needs_intact=True,
    promise="With echo on, the text begins with the prompt.",
    harm="Evaluation tools cut the answer in the wrong place.")
LOGPROBS_MISSING = _rule("logprobs.missing", "must", _VENDORS, needs_intact=True,
    promise="Log probabilities come when they are asked for.",
    harm="Scoring code crashes on null.")
LOGPROBS_VALUES = _rule("logprobs.values", "should", _VENDORS, needs_intact=True,
    promise="Log probabilities are at most 0, cover the text and list alternatives.",
    harm="Scores are computed from the wrong numbers.")

USAGE_MISSING = _rule("usage.missing", "must", _VENDORS, needs_intact=True,
    promise="Usage comes when the API or the request calls for it.",
    harm="Billing and context tracking have nothing to count.")
USAGE_SUM = _rule("usage.sum", "must", _VENDORS, needs_intact=True,
    promise="The token counts add up to the total.",
    harm="Bills depend on which count is read.")
USAGE_ZERO = _rule("usage.zero", "must", _VENDORS, needs_intact=True,
    promise="A prompt or an answer is not counted as zero tokens.",
    harm="Billing and context tracking count nothing.")
USAGE_ERASED = _rule("usage.erased", "must", _OPENAI_SDK, needs_intact=True,
    promise="In a Chat stream, no chunk without usage follows the usage.",
    harm="The Python stream helper ends with no usage.")
USAGE_PARTS = _rule("usage.parts", "should", _VENDORS, needs_intact=True,
    promise="Cached and reasoning tokens fit within the counts that they are part of.",
    harm="Costs come out negative.")
USAGE_IMPLAUSIBLE = _rule("usage.implausible", "should", _HABIT, needs_intact=True,
    promise="The token counts agree with the texts and with any token ids.",
    harm="Bills and speeds are wrong, or part of the prompt was dropped.")
USAGE_FALLS = _rule("usage.falls", "should", _VENDORS,
    promise="Running token counts never fall.",
    harm="Clients keep the last count, which is too low.")
USAGE_PLACEMENT = _rule("usage.placement", "should", _OPENAI, needs_intact=True,
    promise="A stream has usage only if asked, in a last chunk with no choices.",
    harm="Clients that add up each chunk's usage count too much.")

RESPONSES_ORDER = _rule("responses.order", "must", _OPENAI_SDK,
    promise="response.created comes first, and once.",
    harm="The stream helper raises.")
RESPONSES_ITEM = _rule("responses.item", "must", _OPEN_RESPONSES,
    promise="An item is added under the next output_index before its events.",
    harm="The stream helper raises, or puts text into the wrong item.")
RESPONSES_ITEM_ID = _rule("responses.item-id", "must", _OPEN_RESPONSES,
    promise="An item keeps its id and type, and its events name that id.",
    harm="Clients that track items by id drop the text or raise.")
RESPONSES_PART = _rule("responses.part", "must", _OPEN_RESPONSES,
    promise="A part is added under the next content_index before its text.",
    harm="The stream helper raises.")
RESPONSES_UNCLOSED = _rule("responses.unclosed", "must", _OPEN_RESPONSES, needs_intact=True,
    promise="Each item of a completed response is closed, after its events.",
    harm="Agents that act on output_item.done never see the item.")
RESPONSES_DELTAS = _rule("responses.deltas", "must", _OPEN_RESPONSES, needs_intact=True,
    promise="The deltas add up to the finished value.",
    harm="What users watched differs from what is stored or run.")
RESPONSES_OUTPUT = _rule("responses.output", "must", _OPEN_RESPONSES, needs_intact=True,
    promise="The final response holds the items that were streamed.",
    harm="Clients that read the final response lose the answer.")
RESPONSES_STATUS = _rule("responses.status", "must", _OPENAI, needs_intact=True,
    promise="The status fits the last event, and a cut or a failure gives its reason.",
    harm="Clients take a cut or failed response for a whole one.")
RESPONSES_ITEM_STATUS = _rule("responses.item-status", "should", _OPEN_RESPONSES, needs_intact=True,
    promise="The status of each item fits that of the response.",
    harm="Clients take a cut item for a whole one, or refuse an unfinished one.")
RESPONSES_SEQUENCE = _rule("responses.sequence", "should", _OPENAI,
    promise="Every event has a sequence_number above the last.",
    harm="The measured clients cope, but a stream cannot be resumed.")
RESPONSES_EVENT_NAME = _rule("responses.event-name", "should", _OPEN_RESPONSES,
    promise="The event line names the type of the payload.",
    harm="The measured clients cope, but one that listens by name hears nothing.")
RESPONSES_EVENT_MISSING = _rule("responses.event-missing", "should", _OPEN_RESPONSES, needs_intact=True,
    promise="The in_progress, done and failed events are all sent.",
    harm="Most clients cope, but the Node stream helper needs the opening of each summary.")

MESSAGES_EVENT_NAME = _rule("messages.event-name", "must", _ANTHROPIC,
    promise="The event line names the type of the payload.",
    harm="The SDKs discard the event.")
MESSAGES_ORDER = _rule("messages.order", "must", _ANTHROPIC, needs_intact=True,
    promise="One empty message_start, the blocks, message_delta, then message_stop.",
    harm="Stream helpers raise, or return an unfinished message.")
MESSAGES_BLOCK = _rule("messages.block", "must", _ANTHROPIC, needs_intact=True,
    promise="A block starts under the next index, takes its deltas, then stops.",
    harm="Stream helpers raise, or put content into the wrong block.")
MESSAGES_BLOCK_OVERLAP = _rule("messages.block-overlap", "should", _ANTHROPIC, needs_intact=True,
    promise="A block stops before the next one starts.",
    harm="The measured clients cope, but one that follows a block at a time mixes them up.")
MESSAGES_DELTA_TYPE = _rule("messages.delta-type", "must", _ANTHROPIC,
    promise="The type of a delta fits its block.",
    harm="The SDKs drop the delta.")
MESSAGES_SIGNATURE = _rule("messages.signature", "must", _ANTHROPIC, needs_intact=True,
    promise="A thinking block gets one signature, after its text.",
    harm="The block cannot be sent back in the next turn.")
MESSAGES_STOP_REASON = _rule("messages.stop-reason", "must", _ANTHROPIC, needs_intact=True,
    promise="The stop reason reports a tool call, or a stop sequence and which.",
    harm="Agents never run the tool, or cannot tell why the text ended.")

GEMINI_FRAMING = _rule("gemini.framing", "must", _GOOGLE,
    promise='Each frame has only "data: " lines: no comment, name, id or [DONE].',
    harm="Google's SDKs raise, or lose the event.")
GEMINI_MULTILINE = _rule("gemini.multiline", "should", _SSE,
    promise="The data of an event is on one line.",
    harm="Several lines are legal, but Google's Node SDK and its CLI raise.")
GEMINI_SIGNATURE = _rule("gemini.signature", "must", _GOOGLE,
    promise="A thought signature is base64.",
    harm="The Python SDK raises.")
GEMINI_ENVELOPE = _rule("gemini.envelope", "must", "Gemini CLI",
    promise='Code Assist wraps each payload in "response", and Gemini does not.',
    harm="Clients read an empty reply.")

EMBEDDINGS_COUNT = _rule("embeddings.count", "must", _VENDORS, needs_intact=True,
    promise="There is one embedding for each input, under its index.",
    harm="Vectors are matched to the wrong texts.")
EMBEDDINGS_ENCODING = _rule("embeddings.encoding", "must", _OPENAI_SDK,
    promise="Embeddings come in the encoding that was asked for.",
    harm="The JavaScript SDK turns them into wrong numbers.")
EMBEDDINGS_LENGTH = _rule("embeddings.length", "must", _VENDORS, needs_intact=True,
    promise="Embeddings share one length, which is the one asked for.",
    harm="Vector stores refuse them.")
# fmt: on
