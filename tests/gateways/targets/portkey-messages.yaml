name: Portkey onto Messages
model: mock-inference
apis: [chat, messages]
key_header: authorization
headers: {x-portkey-provider: anthropic, x-portkey-custom-host: "http://127.0.0.1:19502/v1"}
upstream_key_env: LLMACCEPT_API_KEY

# Each was confirmed in the bytes of both sides.
known:
  - {rule: gateway.failure-hidden, field: broken connection, mode: streamed, reason: It ends the stream as if all were well.}
  - {rule: gateway.runs-on, reason: "The upstream's request is not cancelled."}
  - {rule: gateway.failure-hidden, field: error in mid-stream, api: chat, reason: The error becomes a finish reason.}
  - {rule: gateway.reply-changed, field: reasoning, api: chat, reason: It is dropped.}
  - {rule: gateway.reply-changed, field: finish reason, api: chat, reason: A refusal becomes a natural end.}
  - {rule: gateway.reply-changed, field: input tokens, api: chat, reason: Cached tokens are left out.}
  - {rule: usage.sum, api: chat, reason: Cached tokens are only in the total.}
  - {rule: gateway.request-changed, field: documents, api: chat, reason: The data keeps the head of its URL.}
  - {rule: gateway.request-changed, field: request to reason, api: chat, reason: It is dropped.}
  - {rule: gateway.request-changed, field: "answer's schema", reason: It is dropped.}
  - {rule: json.syntax, reason: The schema is dropped.}
  - {rule: gateway.request-changed, field: ban on parallel calls, api: chat, reason: It is dropped.}
  - {rule: tools.parallel, api: chat, reason: The ban is dropped.}
  - {rule: trait.refused, field: no token limit, api: chat, reason: It adds none where Messages needs one.}
  - {scenario: A cut call in the history does not bring the server down, api: chat, reason: It gives 500.}
