name: SMG
model: mock-inference
apis: [chat, completions]
ready_timeout: 60 s

# Each was confirmed in the bytes of both sides.
known:
  - {rule: gateway.retries, field: tries, reason: It tries five times.}
  - {rule: gateway.retries, field: wait, reason: It does not wait.}
