# Ollama 0.24.0. Each known failure was confirmed in the bytes.
name: Ollama
model: tiny
apis: [chat, completions, responses, messages]
context_size: 2048
idle_timeout: 240 s

known:
  - {scenario: A prompt that is too long is refused, reason: It is cut without a word.}
  - {scenario: A chained request includes the turns before it, reason: previous_response_id is ignored.}
  - {rule: tools.choice, reason: &choice The tool choice is ignored.}
  - {rule: tools.forbidden, reason: *choice}
  - {rule: json.syntax, api: [responses, messages], reason: Messages ignores schemas; Responses ignores JSON mode.}
  - {rule: choice.count, api: [chat, completions], reason: n is ignored.}
  - {rule: logprobs.missing, api: [completions, responses], reason: The ask for log probabilities is ignored.}
  - {rule: text.echo, reason: echo is ignored.}
  - {rule: chat.role-repeated, reason: Each chunk names the role.}
  - rule: limit.tokens
    scenario: The token limit holds under its newer name
    reason: max_completion_tokens is ignored.
  - {rule: finish.cap-unreported, api: responses, reason: Output that the limit cut says "completed".}
  - {rule: responses.item, field: output_index, reason: Text and a call share output_index 0.}
  - {rule: messages.stop-reason, field: stop_sequence, reason: A stop sequence is reported as end_turn.}
  - {rule: cors.headers, api: messages, reason: The preflight omits x-api-key and anthropic-version.}
  - {rule: shape.field, field: response.output, api: responses, reason: &empty An empty reply has null for its list.}
  - {rule: shape.field, field: content, api: messages, reason: *empty}
  - rule: finish.unknown
    scenario: A request without a prompt is refused
    api: completions
    reason: It gives 200, with the finish reason "load".
  - scenario: A stream does not fall silent while a long call is written
    sometimes: true  # a fast machine writes the call before the silence counts
    reason: Nothing is sent until the call is whole.
