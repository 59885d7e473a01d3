name: LiteLLM onto Messages
model: via-messages
apis: [chat, responses, messages, gemini]

# Each was confirmed in the bytes of both sides.
known:
  - {rule: gateway.retry-after, reason: The header is renamed or dropped.}
  - {rule: gateway.failure-hidden, field: cut stream, api: [chat, responses, gemini], reason: It invents a natural finish.}
  - {rule: gateway.runs-on, mode: unstreamed, reason: "The upstream's request is not cancelled."}
  - {rule: error.in-stream, api: gemini, reason: "The error's code is text."}
  - {rule: gateway.reply-changed, field: reasoning, api: gemini, reason: The Gemini route drops it.}
  - {rule: gateway.reply-changed, field: cached tokens, api: gemini, reason: The Gemini route drops it.}
  - {rule: gateway.request-changed, field: system prompt, api: gemini, reason: The Gemini route drops it.}
  - {rule: gateway.request-changed, field: images, api: gemini, reason: The Gemini route drops it.}
  - {rule: gateway.request-changed, field: documents, api: gemini, reason: The Gemini route drops it.}
  - {rule: gateway.request-changed, field: request to reason, api: gemini, reason: The Gemini route drops it.}
  - {rule: gateway.request-changed, field: signature, api: gemini, reason: The Gemini route drops it.}
  - {rule: gateway.request-changed, field: tool choice, api: gemini, reason: The named tool becomes any tool.}
  - {rule: tools.choice, api: gemini, reason: The named tool becomes any tool.}
  - {rule: gateway.request-changed, field: earlier calls, api: gemini, reason: Two calls of one tool get one id and become one.}
  - {rule: gateway.request-changed, field: tool results, api: gemini, reason: The second result then has no call.}
