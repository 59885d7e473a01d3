# llama.cpp b9222. Each known failure was confirmed in the bytes.
name: llama.cpp
model: tiny
apis: [chat, completions, responses, messages]
context_size: 2048
idle_timeout: 240 s
reasoning_body: {chat_template_kwargs: {enable_thinking: true}}

known:
  - {rule: shape.field, field: output_index, api: responses, mode: streamed, reason: &bare Responses events lack fields.}
  - {rule: shape.field, field: content_index, api: responses, mode: streamed, reason: *bare}
  - {rule: shape.field, field: response.output, api: responses, mode: streamed, reason: *bare}
  - {rule: finish.cap-unreported, api: responses, reason: &cut Output that the limit cut says "completed".}
  - {rule: finish.cut-call, api: responses, reason: *cut}
  - rule: chat.role
    api: chat
    mode: streamed
    reason: &opening The opening event is lost if the first token is only part of a character.
  - {rule: messages.order, api: messages, mode: streamed, reason: *opening}
  - {rule: responses.order, api: responses, mode: streamed, reason: *opening}
  - {rule: messages.stop-reason, field: stop_sequence, reason: A stop sequence is reported as end_turn.}
  - {rule: json.syntax, api: [chat, responses, messages], reason: JSON mode is ignored; so are schemas outside Chat.}
  - {rule: tools.choice, api: [chat, responses, messages], reason: A named tool choice is ignored.}
  - {rule: tools.forbidden, api: messages, reason: The tool choice "none" is ignored.}
  - {rule: tools.parallel, api: messages, reason: disable_parallel_tool_use is ignored.}
  - {rule: text.echo, reason: echo is ignored.}
  - rule: stream.differs
    field: text
    api: completions
    scenario: A limit that falls inside an emoji cuts both ways alike
    reason: A split character becomes U+FFFD unstreamed, and is dropped when streamed.
  - rule: text.markup
    scenario: Reasoning before a tool call is accepted back with the result
    reason: &raw A call that the model begins inside its reasoning is passed on as raw markup.
  - rule: text.markup
    scenario: Reasoning before a tool call reaches the model again
    reason: *raw
  - rule: trait.refused
    field: an earlier answer without a type
    reason: Responses takes an assistant's message only with its type.
  - scenario: A cut call in the history does not bring the server down
    reason: It gives status 500.
