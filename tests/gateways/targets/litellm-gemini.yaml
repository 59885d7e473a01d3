name: LiteLLM onto Gemini
model: via-gemini
apis: [chat, responses, messages, gemini]

# Each was confirmed in the bytes of both sides.
known:
  - {rule: gateway.retry-after, reason: The header is renamed or dropped.}
  - {rule: gateway.failure-hidden, field: cut stream, api: [chat, responses, messages], reason: It invents a natural finish.}
  - {rule: gateway.runs-on, mode: unstreamed, reason: "The upstream's request is not cancelled."}
  - {rule: error.in-stream, api: gemini, reason: "The error's code is text."}
  - {rule: gateway.not-retriable, api: [responses, messages], mode: streamed, reason: A stream has status 200 before the upstream has answered.}
  - {rule: responses.order, api: responses, mode: streamed, reason: Such a stream is one response.failed.}
  - {rule: request.refused, scenario: The upstream receives the request for log probabilities, api: chat, reason: It takes logprobs but not top_logprobs.}
