name: Portkey passing through
model: mock-inference
apis: [chat, completions, responses]
key_header: authorization
headers: {x-portkey-provider: openai, x-portkey-custom-host: "http://127.0.0.1:19502/v1"}
upstream_key_env: LLMACCEPT_API_KEY

# Each was confirmed in the bytes of both sides.
known:
  - {rule: gateway.failure-hidden, field: broken connection, mode: streamed, reason: It ends the stream as if all were well.}
  - {rule: gateway.runs-on, reason: "The upstream's request is not cancelled."}
