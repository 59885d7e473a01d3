"""The rulebook. `llmaccept rules` and docs/rules.md are made from this table.

must: a real client raises or gets a wrong answer, or the reply contradicts the request.
should: it departs from the specification or the vendor's habit, but clients cope, or a weak model can explain it.
"""

from typing import Literal, NamedTuple

Level = Literal["must", "should"]


class Rule(NamedTuple):
    id: str
    level: Level
    promise: str
    harm: str  # what breaks for clients
    source: str
    makes_unreadable: bool = (
        False  # part of the reply is lost, so what the rules that need all of it find only follows from this
    )
    needs_intact: bool = False


RULES: dict[str, Rule] = {}

HTTP = "RFC 9110"
SSE = "WHATWG HTML, server-sent events"
FETCH = "WHATWG Fetch"
OPENAI = "OpenAI's OpenAPI description"
OPENAI_SDK = "the openai SDKs"
OPEN_RESPONSES = "Open Responses"
ANTHROPIC = "Anthropic's API reference and SDKs"
GOOGLE = "Google's API definition and google-genai"
VENDORS = "each vendor's reference"
PARSERS = "the parsers of vLLM and SGLang"
OWN = "llmaccept's own"
HABIT = "how the vendors' servers behave"


def _rule(id: str, level: Level, source: str, promise: str, harm: str, mark: str = "") -> None:
    RULES[id] = Rule(id, level, promise, harm, source, makes_unreadable=mark == "spoils", needs_intact=bool(mark))


# fmt: off
_rule("http.unreachable", "must", HTTP, "The server takes the connection.",
      "Nothing works.", "spoils")
_rule("http.broken", "must", HTTP, "The response arrives to its end.",
      "Clients raise a connection error, and the answer is lost.", "spoils")
_rule("http.timeout", "must", HTTP, "The response keeps coming, and ends in time.",
      "Clients hang until their own timeout.", "spoils")
_rule("http.too-large", "must", HTTP, "The response stays under the size limit.",
      "Clients run out of memory.", "spoils")
_rule("http.redirect", "must", HTTP, "The API answers at its own address.",
      "A redirect turns a POST into a GET, or takes the key to another host.", "spoils")
_rule("http.not-json", "must", VENDORS, "An unstreamed reply is one JSON object.",
      "SDKs raise, or return a string in place of a reply.", "spoils")
_rule("http.utf8", "must", SSE, "The body is valid UTF-8.",
      "Python SDKs raise, and others show broken characters.", "spoils")
_rule("http.bom", "must", OPENAI_SDK, "The body has no byte order mark.",
      "SDKs raise or lose the first event.")
_rule("http.content-type", "must", SSE, "A stream is text/event-stream, and any other reply application/json.",
      "Event-source clients refuse the stream, and JavaScript SDKs return JSON as a string.")
_rule("http.mode", "must", VENDORS, "The reply is streamed if, and in the form that, the request asks.",
      "Clients read an empty stream, or fail to parse the reply.")
_rule("http.retry-after", "should", HTTP, "Retry-After is a number of seconds or a date.",
      "Clients ignore it and retry too soon.")
_rule("request.refused", "must", VENDORS, "A scenario's valid request is answered.",
      "Clients get an error in place of an answer.")
_rule("key.ignored", "must", VENDORS, "A scenario's request with no key, or a wrong one, is not answered.",
      "Anyone who can reach the server can use the model.")
_rule("key.header", "must", VENDORS, "A scenario's key is taken in the header of its API.",
      "That API's SDKs are refused, unless they are set up to send another header.")
_rule("run.no-answer", "must", OWN, "On each API and mode, each kind of question that a run asks gets some answer.",
      "Nothing shows that clients get any.")
_rule("run.no-call", "must", OWN, "On each API and mode, a run of the tool scenarios sees a call with arguments.",
      "Nothing shows that agents get any.")
_rule("run.unjudged", "must", OWN, "A run judges each scenario of your own on some API.",
      "A requirement is taken as met, though it was never tested.")
_rule("run.budget", "must", OWN, "A run judges each budget that is set.",
      "A slow server is taken for a fast one.")
_rule("stream.differs", "must", VENDORS, "A scenario's repeatable request gives the same reply streamed and not.",
      "What users see depends on a setting of their client.")

_rule("cors.origin", "must", FETCH, 'Access-Control-Allow-Origin, if sent, is "*" or the origin of the caller.',
      "Browsers withhold the reply.")
_rule("cors.headers", "must", FETCH, "A preflight that admits the origin admits the headers asked for.",
      "Browsers never send the request.")
_rule("cors.wildcard", "should", FETCH, 'A preflight names Authorization, which "*" does not cover.',
      "Browsers that follow the standard never send the request.")
_rule("cors.preflight-key", "should", FETCH, "A preflight needs no key.",
      "Browsers send none with it, so no web page can call the server.")

_rule("error.status-200", "must", VENDORS, "A refusal has an error status.",
      "SDKs take the error for a reply with nothing in it.", "spoils")
_rule("error.shape", "must", VENDORS, "An error is a JSON object with a message.",
      "Clients cannot tell users what went wrong.")
_rule("error.detail", "should", VENDORS, "An error has the envelope, types and codes of its API.",
      "Code that branches on the kind of error takes the wrong branch.")
_rule("error.in-stream", "must", VENDORS, "A failure inside a stream is sent as the error event of its API.",
      "SDKs miss the failure, or crash on it.", "spoils")
_rule("error.blames-server", "should", VENDORS, "A bad request gets a 4xx status, not a 5xx.",
      "SDKs retry a request that can never work, and monitors report an outage.")
_rule("error.bad-request-accepted", "should", VENDORS, "A request with no prompt is refused.",
      "A client's bug looks like a strange answer.")

_rule("stream.payload", "must", SSE, "Each event holds one JSON object.",
      "SDKs raise, or lose that part of the answer.", "spoils")
_rule("stream.cut", "must", VENDORS, "A stream reaches its last event.",
      "Most SDKs return half an answer as if it were whole.", "spoils")
_rule("stream.unterminated", "must", SSE, "The last event ends with a blank line.",
      "JavaScript SDKs lose the event.", "whole")
_rule("stream.dataless", "must", OPENAI_SDK, "Every frame has data, but for comments in a stream without ids.",
      "SDKs raise on the empty payload.")
_rule("stream.stray-line", "should", SSE, "Every line is an SSE field or a comment.",
      "Clients drop the line.")
_rule("stream.after-end", "must", VENDORS, "Nothing follows the last event.",
      "Clients have stopped reading, or take it for a second reply.")
_rule("stream.done-marker", "should", OPENAI, "[DONE] ends a Chat or Completions stream, once, and no Messages stream.",
      "Clients that wait for the marker report a broken stream.", "whole")
_rule("stream.id", "must", OPENAI, "A Chat or Responses stream keeps one id.",
      "Clients that group events by id see many replies.")
_rule("stream.metadata", "should", OPENAI, "A stream keeps its creation time, its model and, on other APIs, its id.",
      "Logs and traces disagree about one reply.")
_rule("stream.lingers", "should", HABIT, "The body ends within a second of the last event.",
      "Clients that read to the end wait for nothing.")

_rule("shape.field", "must", VENDORS, "Each field that clients rely on is there, with the right type.",
      "SDKs crash, or hand on a wrong value.")
_rule("shape.detail", "should", VENDORS, "Each other field of the specification is there, with the right type.",
      "The official SDKs cope, but strictly typed clients refuse the reply.")
_rule("shape.unknown-event", "should", OPEN_RESPONSES, "Events, blocks and deltas have the types of the API.",
      "Clients drop the event, and some stream helpers raise.")

_rule("model.substituted", "should", HABIT, "The reply names the model that was asked for, or a version of it.",
      "Unless that name is an alias, a typo or a fallback goes unnoticed.")
_rule("choice.index", "must", OPENAI, "Choices are numbered from 0, each once.",
      "SDKs raise, or scatter one answer over many choices.", "spoils")
_rule("choice.count", "must", VENDORS, "There are as many choices as were asked for.",
      "Clients index a choice that is not there.", "whole")
_rule("chat.role", "must", OPENAI_SDK, "A Chat reply names the assistant role.",
      "The JavaScript stream helper raises, and the message cannot be sent back.", "whole")
_rule("chat.role-repeated", "should", OPENAI_SDK, "A Chat stream names the role once.",
      'The answer is intact, but the Python stream helper builds the role "assistantassistant".')

_rule("finish.missing", "must", VENDORS, "Each choice ends with a finish reason.",
      "Clients cannot tell a whole answer from a cut one, and some drop the turn.", "whole")
_rule("finish.unknown", "must", VENDORS, "The finish reason is a word of this API.",
      "Code that branches on the reason takes no branch.")
_rule("finish.unfamiliar", "should", VENDORS, "Where the list of finish reasons grows, the reason is on it.",
      "Strictly typed clients refuse the reply.")
_rule("finish.failed", "must", GOOGLE, "The finish reason does not say that generation failed.",
      "Clients get status 200 and no answer, and agents stop without a word.", "spoils")
_rule("finish.early", "should", VENDORS, "Nothing more is generated after the finish reason.",
      "Clients that stop at the finish reason lose the rest.")
_rule("finish.calls-absent", "must", VENDORS, "A reply that says it calls a tool holds a call.",
      "Agents look for a call, and crash or loop.", "whole")
_rule("finish.calls-unreported", "should", HABIT, 'A Chat reply that chose to call a tool ends with "tool_calls".',
      "Agents that go by the finish reason never run the tool.", "whole")
_rule("finish.cut-call", "must", VENDORS, "A tool call that the token limit cut is reported as cut.",
      "Agents run a call with half its arguments.", "whole")
_rule("finish.cap-unreported", "should", VENDORS, "A reply that uses every allowed token says that it hit the limit.",
      "Unless it ended on just that token, clients take a cut answer for a whole one.", "whole")
_rule("finish.cap-unreached", "should", VENDORS, "A reply that says it hit the token limit came near it.",
      "Unless the context was full, clients continue an answer that was whole.", "whole")

_rule("limit.tokens", "must", VENDORS, "The token limit holds.",
      "Clients pay and wait for more than they allowed.", "whole")
_rule("limit.stop", "must", VENDORS, "The text ends before the first stop sequence.",
      "Parsers get text that the client ruled out.", "whole")
_rule("limit.stop-kept", "should", HABIT, "On Messages, the stop sequence that ended the text is left out of it.",
      "Parsers get a delimiter that they do not expect.", "whole")

_rule("tools.index", "must", OPENAI_SDK, "Streamed calls are numbered from 0, each with its own index.",
      "SDKs raise, or glue two calls into one.", "spoils")
_rule("tools.head", "must", VENDORS, "A call has its id, type and name.",
      "Agents cannot run the call, or cannot send its result back.", "whole")
_rule("tools.head-repeated", "must", OPENAI_SDK, "A streamed call gives its id and name once.",
      "The Python stream helper joins the repeats into one wrong id or name.")
_rule("tools.duplicate-id", "must", VENDORS, "The calls of one reply have distinct ids.",
      "Results are matched to the wrong call.", "whole")
_rule("tools.arguments", "must", VENDORS, "The arguments of a finished call are a JSON object.",
      "Agents crash when they parse them.", "whole")
_rule("tools.strict-schema", "must", VENDORS, "The arguments of a strict tool fit its schema.",
      "Tools get values that they were promised never to see.", "whole")
_rule("tools.schema", "should", VENDORS, "The arguments of any other tool fit its schema.",
      "The tool fails, though the model may be to blame.", "whole")
_rule("tools.choice", "must", VENDORS, "A required or named tool is called.",
      "Code that forced a call gets prose, or another call.", "whole")
_rule("tools.choice-cut", "should", VENDORS, "A forced call begins before the token limit is spent.",
      "Code that forced a call gets none, though the model may be to blame.", "whole")
_rule("tools.forbidden", "must", VENDORS, "No tool is called when none is offered or allowed.",
      "Agents run a tool that the client ruled out.", "whole")
_rule("tools.unoffered", "must", VENDORS, "A required or strict call names a tool that was offered.",
      "Agents look up a tool that does not exist.", "whole")
_rule("tools.invented", "should", VENDORS, "Any other call names a tool that was offered.",
      "Agents look up a tool that does not exist, though the model may be to blame.", "whole")
_rule("tools.parallel", "must", VENDORS, "There is at most one call when parallel calls are off.",
      "Agents run the first call only, and the next turn is refused.", "whole")
_rule("tools.as-text", "should", PARSERS, "A call of an offered tool is not written out in the text.",
      "Users see JSON and the tool never runs, though the model may be to blame.", "whole")

_rule("json.syntax", "must", VENDORS, "An answer that was asked for as JSON is JSON.",
      "Clients crash when they parse it.", "whole")
_rule("json.strict-schema", "must", VENDORS, "A finished answer fits the schema that it must follow.",
      "Clients get data that they were promised never to see.", "whole")
_rule("json.schema", "should", VENDORS, "Any other answer fits its schema, as when that is not strict.",
      "Validation fails, though the model may be to blame.", "whole")

_rule("text.markup", "must", PARSERS, "No template markup reaches the text, the reasoning or a call.",
      "Users see the model's control tokens, and the calls inside them never run.")
_rule("text.markup-excused", "should", PARSERS, "No tool markup shows with tools off, in a cut call or as a copy.",
      "Users see control tokens, though the model or the limit may be to blame.")
_rule("text.broken-character", "must", SSE, "Characters arrive whole and in their own encoding.",
      "Users see replacement marks or gibberish in place of accents and emoji.", "whole")
_rule("text.split-character", "should", HABIT, "A character that the token limit splits is left out.",
      "The answer ends in a replacement mark.", "whole")
_rule("text.repeated", "should", VENDORS, "Each delta holds only new text.",
      "Users see the answer twice, unless the model repeated itself.")
_rule("text.empty", "should", HABIT, "A reply that ended by itself holds an answer, and no empty block.",
      "Users get nothing, or the reply is refused when it is sent back.", "whole")
_rule("text.echo", "must", OPENAI, "With echo on, the text begins with the prompt.",
      "Evaluation tools cut the answer in the wrong place.", "whole")
_rule("logprobs.missing", "must", VENDORS, "Log probabilities come when they are asked for.",
      "Scoring code crashes on null.", "whole")
_rule("logprobs.values", "should", VENDORS, "Log probabilities are at most 0, cover the text and list alternatives.",
      "Scores are computed from the wrong numbers.", "whole")

_rule("usage.missing", "must", VENDORS, "Usage comes when the API or the request calls for it.",
      "Billing and context tracking have nothing to count.", "whole")
_rule("usage.sum", "must", VENDORS, "The token counts add up to the total.",
      "Bills depend on which count is read.", "whole")
_rule("usage.zero", "must", VENDORS, "A prompt or an answer is not counted as zero tokens.",
      "Billing and context tracking count nothing.", "whole")
_rule("usage.erased", "must", OPENAI_SDK, "In a Chat stream, no chunk without usage follows the usage.",
      "The Python stream helper ends with no usage.", "whole")
_rule("usage.parts", "should", VENDORS, "Cached and reasoning tokens fit within the counts that they are part of.",
      "Costs come out negative.", "whole")
_rule("usage.implausible", "should", HABIT, "The token counts agree with the texts and with any token ids.",
      "Bills and speeds are wrong, or part of the prompt was dropped.", "whole")
_rule("usage.falls", "should", VENDORS, "Running token counts never fall.",
      "Clients keep the last count, which is too low.")
_rule("usage.placement", "should", OPENAI, "A stream has usage only if asked, in a last chunk with no choices.",
      "Clients that expect that chunk miss the usage, and others trip over it.", "whole")

_rule("responses.order", "must", OPENAI_SDK, "response.created comes first, and once.",
      "The stream helper raises.")
_rule("responses.item", "must", OPEN_RESPONSES, "An item is added under the next output_index before its events.",
      "The stream helper raises, or puts text into the wrong item.")
_rule("responses.item-id", "must", OPEN_RESPONSES, "An item keeps its id and type, and its events name that id.",
      "Clients that track items by id drop the text or raise.")
_rule("responses.part", "must", OPEN_RESPONSES, "A part is added under the next content_index before its text.",
      "The stream helper raises.")
_rule("responses.unclosed", "must", OPEN_RESPONSES, "Each item of a completed response is closed, after its events.",
      "Agents that act on output_item.done never see the item.", "whole")
_rule("responses.deltas", "must", OPEN_RESPONSES, "The deltas add up to the finished value.",
      "What users watched differs from what is stored or run.", "whole")
_rule("responses.output", "must", OPEN_RESPONSES, "The final response holds the items that were streamed.",
      "Clients that read the final response lose the answer.", "whole")
_rule("responses.status", "must", OPENAI, "The status fits the last event, and a cut or a failure gives its reason.",
      "Clients take a cut or failed response for a whole one.", "whole")
_rule("responses.item-status", "should", OPEN_RESPONSES, "The status of each item fits that of the response.",
      "Clients take a cut item for a whole one.", "whole")
_rule("responses.sequence", "should", OPENAI, "Every event has a sequence_number above the last.",
      "A stream cannot be resumed, and strictly typed clients refuse it.")
_rule("responses.event-name", "should", OPEN_RESPONSES, "The event line names the type of the payload.",
      "The official SDKs cope, but clients that listen by name hear nothing.")
_rule("responses.event-missing", "should", OPEN_RESPONSES, "The in_progress, done and failed events are all sent.",
      "Clients that wait for one of them never act.", "whole")

_rule("messages.event-name", "must", ANTHROPIC, "The event line names the type of the payload.",
      "The SDKs discard the event.")
_rule("messages.order", "must", ANTHROPIC, "One empty message_start, the blocks, message_delta, then message_stop.",
      "Stream helpers raise, or return an unfinished message.", "whole")
_rule("messages.block", "must", ANTHROPIC, "A block starts under the next index, takes its deltas, then stops.",
      "Stream helpers raise, or put content into the wrong block.", "whole")
_rule("messages.block-overlap", "should", ANTHROPIC, "A block stops before the next one starts.",
      "Clients that follow one block at a time mix them up.", "whole")
_rule("messages.delta-type", "must", ANTHROPIC, "The type of a delta fits its block.",
      "The SDKs drop the delta.")
_rule("messages.signature", "must", ANTHROPIC, "A thinking block gets one signature, after its text.",
      "The block cannot be sent back in the next turn.", "whole")
_rule("messages.stop-reason", "must", ANTHROPIC, "The stop reason reports a tool call, or a stop sequence and which.",
      "Agents never run the tool, or cannot tell why the text ended.", "whole")

_rule("gemini.framing", "must", GOOGLE, 'Each frame has only "data: " lines: no comment, name, id or [DONE].',
      "Google's SDKs raise, or lose the event.")
_rule("gemini.multiline", "should", SSE, "The data of an event is on one line.",
      "Several lines are legal, and the Python SDK reads them, but the JavaScript SDK raises.")
_rule("gemini.signature", "must", GOOGLE, "A thought signature is base64.",
      "The Python SDK raises.")
_rule("gemini.envelope", "must", "Gemini CLI", 'Code Assist wraps each payload in "response", and Gemini does not.',
      "Clients read an empty reply.")

_rule("embeddings.count", "must", VENDORS, "There is one embedding for each input, under its index.",
      "Vectors are matched to the wrong texts.", "whole")
_rule("embeddings.encoding", "must", OPENAI_SDK, "Embeddings come in the encoding that was asked for.",
      "The JavaScript SDK turns them into wrong numbers.")
_rule("embeddings.length", "must", VENDORS, "Embeddings share one length, which is the one asked for.",
      "Vector stores refuse them.", "whole")
# fmt: on
