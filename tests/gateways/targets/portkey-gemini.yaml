name: Portkey onto Gemini
model: mock-inference
apis: [chat]
key_header: authorization
headers: {x-portkey-provider: google, x-portkey-custom-host: "http://127.0.0.1:19502"}
upstream_key_env: LLMACCEPT_API_KEY

# Each was confirmed in the bytes of both sides.
known:
  - {rule: gateway.failure-hidden, field: broken connection, mode: streamed, reason: It ends the stream as if all were well.}
  - {rule: gateway.runs-on, reason: "The upstream's request is not cancelled."}
  - {rule: gateway.failure-hidden, field: error in mid-stream, reason: The error is dropped.}
  - {rule: chat.role-repeated, reason: Every chunk names the role.}
  - {rule: tools.index, reason: Every call has index 0.}
  - {rule: usage.sum, reason: Reasoning is only in the total.}
  - {rule: gateway.request-changed, field: system prompt, reason: Only its first part is kept.}
  - {rule: gateway.request-changed, field: documents, reason: It is dropped.}
  - {rule: gateway.request-changed, field: messages, reason: Text beside a call is dropped.}
  - {rule: logprobs.missing, mode: streamed, reason: Streams drop them.}
  - {rule: request.refused, scenario: "The upstream receives earlier calls, and their results", reason: A tool result gets a made-up name.}
  - {rule: request.refused, scenario: The upstream receives its own signature back, reason: A tool result gets a made-up name.}
  - {rule: gateway.request-changed, field: tool results, reason: A tool result gets a made-up name.}
