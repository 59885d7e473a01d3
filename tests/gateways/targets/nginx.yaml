name: nginx
model: mock-inference
upstream_key_env: LLMACCEPT_API_KEY

# Each was confirmed in the bytes of both sides.
known:
  - {scenario: "Tokens are passed on at a model's pace", reason: It fills a buffer of 4 KB first.}
  - {scenario: A token does not wait for later ones, reason: It fills a buffer of 4 KB first.}
