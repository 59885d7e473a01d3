# LiteLLM 1.108.22 in front of llama.cpp. Each known failure was confirmed in the bytes.
name: LiteLLM
model: tiny
apis: [chat, completions, responses, messages, gemini]
context_size: 2048
idle_timeout: 280 s
reasoning_body: {chat_template_kwargs: {enable_thinking: true}}

known:
  - {scenario: A request with a wrong key is refused, reason: &key Without a database it gives 400.}
  - {scenario: A web page with a wrong key gets status 401, reason: *key}
  - scenario: A client that leaves frees the server
    mode: unstreamed
    reason: The request to the backend is not cancelled.
  - {rule: shape.field, field: "choices[].text", api: completions, mode: streamed, reason: The last chunk lacks it.}
  - {rule: logprobs.missing, api: completions, mode: streamed, reason: Streams drop log probabilities.}
  - {rule: choice.count, api: completions, mode: streamed, reason: &choices Streams mix up several choices.}
  - {rule: finish.missing, scenario: Several choices come back, api: chat, mode: streamed, reason: *choices}
  - {rule: messages.stop-reason, field: stop_sequence, reason: A stop sequence is reported as end_turn.}
  - {rule: tools.parallel, api: messages, reason: disable_parallel_tool_use is ignored.}
  - {scenario: An image reaches the model, api: gemini, reason: &dropped The Gemini route drops this field.}
  - {scenario: A seed repeats an answer, api: gemini, reason: *dropped}
  - {rule: choice.count, api: gemini, reason: *dropped}
  - {rule: logprobs.missing, api: gemini, reason: *dropped}
  - {rule: http.mode, scenario: A stream can be a JSON array, reason: It is SSE even without alt=sse.}
  - {rule: tools.choice, reason: &backend Passed on from llama.cpp.}
  - {rule: json.syntax, scenario: JSON mode gives JSON, reason: *backend}
  - {rule: text.markup, scenario: Reasoning before a tool call is accepted back with the result, reason: *backend}
  - {rule: text.echo, reason: *backend}
  - {scenario: A cut call in the history does not bring the server down, reason: *backend}
  - rule: stream.differs
    field: text
    api: completions
    scenario: A limit that falls inside an emoji cuts both ways alike
    reason: *backend
