name: LiteLLM onto Chat
model: via-chat
apis: [responses, messages, gemini]

# Each was confirmed in the bytes of both sides.
known:
  - {scenario: A request with a wrong key is refused, reason: Without a database it gives 400.}
  - {scenario: A web page with a wrong key gets status 401, reason: Without a database it gives 400.}
  - {rule: gateway.retry-after, reason: The header is renamed or dropped.}
  - {rule: gateway.failure-hidden, field: cut stream, api: [responses, messages, gemini], reason: It invents a natural finish.}
  - {rule: gateway.runs-on, mode: unstreamed, reason: "The upstream's request is not cancelled."}
  - {rule: error.in-stream, api: gemini, reason: "The error's code is text."}
  - {rule: gateway.reply-changed, field: reasoning, api: gemini, reason: The Gemini route drops it.}
  - {rule: gateway.reply-changed, field: cached tokens, api: gemini, reason: The Gemini route drops it.}
  - {rule: gateway.reply-changed, field: reasoning tokens, api: gemini, reason: The Gemini route drops it.}
  - {rule: gateway.reply-changed, field: finish reason, reason: A refusal becomes a natural end.}
  - {rule: gateway.request-changed, field: system prompt, api: gemini, reason: The Gemini route drops it.}
  - {rule: gateway.request-changed, field: images, api: gemini, reason: The Gemini route drops it.}
  - {rule: gateway.request-changed, field: documents, api: gemini, reason: The Gemini route drops it.}
  - {rule: gateway.request-changed, field: seed, api: gemini, reason: The Gemini route drops it.}
  - {rule: gateway.request-changed, field: request to reason, api: gemini, reason: The Gemini route drops it.}
  - {rule: gateway.request-changed, field: request for JSON, api: gemini, reason: The Gemini route drops it.}
  - {rule: gateway.request-changed, field: tool choice, api: gemini, reason: The named tool becomes any tool.}
  - {rule: tools.choice, api: gemini, reason: The named tool becomes any tool.}
  - {rule: gateway.request-changed, field: documents, api: messages, reason: A PDF is sent as an image.}
  - {rule: gateway.request-changed, field: request for log probabilities, api: [responses, gemini], reason: It is dropped.}
  - {rule: logprobs.missing, api: [responses, gemini], reason: They are not asked for.}
  - {rule: gateway.request-changed, field: ban on parallel calls, api: messages, reason: It is dropped.}
  - {rule: tools.parallel, api: messages, reason: The ban is dropped.}
  - {rule: json.syntax, api: gemini, reason: JSON mode is dropped.}
  - {rule: choice.count, api: gemini, reason: candidateCount is dropped.}
  - {rule: trait.dropped, field: a system prompt in several parts, api: gemini, reason: Only its first part is kept.}
  - {rule: trait.dropped, field: schemas under snake-case names, api: gemini, reason: They are dropped.}
  - {scenario: An image reaches the model, api: gemini, reason: The Gemini route drops it.}
  - {scenario: A seed repeats an answer, api: gemini, reason: The Gemini route drops it.}
  - {rule: messages.stop-reason, field: stop_sequence, reason: A stop sequence is reported as end_turn.}
  - {rule: http.mode, scenario: A stream can be a JSON array, reason: It is SSE even without alt=sse.}
