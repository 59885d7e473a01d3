name: claude-code-router
model: mock-inference
apis: [messages]

# Each was confirmed in the bytes of both sides.
known:
  - {rule: gateway.retry-after, reason: The header is renamed or dropped.}
  - {rule: gateway.failure-hidden, field: cut stream, reason: It invents a natural finish.}
  - {rule: gateway.runs-on, reason: "The upstream's request is not cancelled."}
  - {rule: error.in-stream, reason: The event has no error object.}
  - {rule: gateway.reply-changed, field: usage, reason: It does not ask a stream for its counts.}
  - {rule: usage.zero, mode: streamed, reason: It does not ask a stream for its counts.}
  - {rule: gateway.reply-changed, field: reasoning, reason: It is dropped.}
  - {rule: gateway.reply-changed, field: finish reason, reason: A refusal or a filter becomes another ending.}
  - {rule: messages.stop-reason, field: stop_sequence, reason: A filter becomes a stop sequence.}
  - {rule: gateway.request-changed, field: documents, reason: It is dropped.}
  - {rule: gateway.request-changed, field: stop sequences, reason: It is dropped.}
  - {rule: gateway.request-changed, field: request to reason, reason: It is in OpenRouter's field and not in Chat's.}
  - {rule: gateway.request-changed, field: "answer's schema", reason: It is dropped.}
  - {rule: gateway.request-changed, field: ban on parallel calls, reason: It is dropped.}
  - {rule: json.syntax, reason: The schema is dropped.}
  - {rule: gateway.request-changed, field: images, reason: One in a tool result becomes base64 text.}
  - {rule: gateway.request-changed, field: tool choice, reason: It is passed on as the word any.}
  - {rule: request.refused, scenario: "The upstream receives the tool choice: required", reason: It is passed on as the word any.}
