name: LiteLLM, passing through
model: mock-inference
apis: [chat, completions, responses]

# Each was confirmed in the bytes of both sides.
known:
  - {scenario: A request with a wrong key is refused, reason: Without a database it gives 400.}
  - {scenario: A web page with a wrong key gets status 401, reason: Without a database it gives 400.}
  - {rule: gateway.retry-after, reason: The header is renamed or dropped.}
  - {rule: gateway.failure-hidden, field: cut stream, api: [chat, completions], reason: It invents a natural finish.}
  - {rule: gateway.runs-on, mode: unstreamed, reason: "The upstream's request is not cancelled."}
  - {rule: gateway.runs-on, api: responses, mode: streamed, reason: "The upstream's request is not cancelled."}
  - {rule: gateway.reply-changed, field: finish reason, api: chat, mode: streamed, reason: Streams drop a refusal.}
  - {rule: shape.field, field: "choices[].text", api: completions, mode: streamed, reason: The last chunk lacks it.}
  - {rule: logprobs.missing, api: completions, mode: streamed, reason: Streams drop them.}
  - {rule: choice.count, api: completions, mode: streamed, reason: Streams mix up several choices.}
  - {rule: finish.missing, scenario: Several choices come back, api: chat, mode: streamed, reason: Streams mix up several choices.}
