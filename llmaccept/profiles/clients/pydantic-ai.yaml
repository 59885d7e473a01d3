# Measured on the real client. Do not edit: "tox -e clients -- pydantic-ai --write" writes it anew.
name: Pydantic AI
version: 2.85.0
apis:
  chat:
    headers: {accept-encoding: 'gzip, deflate', accept: application/json, user-agent: pydantic-ai/2.85.0, x-stainless-lang: python,
      x-stainless-package-version: 3.77.0, x-stainless-os: Linux, x-stainless-arch: x64, x-stainless-runtime: CPython,
      x-stainless-runtime-version: 3.11.7, x-stainless-async: 'async:asyncio', x-stainless-retry-count: '0', x-stainless-read-timeout: '600'}
    request:
      model: model
      stream: true
      messages:
      - {role: system, content: Be brief.}
      - {role: user, content: Be brief.}
      stream_options: {include_usage: true}
      tool_choice: auto
      tools:
      - type: function
        function:
          name: tool_1
          description: Never call this.
          parameters:
            additionalProperties: false
            required: [p1]
            type: object
            properties:
              p1: {type: string}
          strict: true
    after_call:
      messages:
      - {role: system, content: Be brief.}
      - {role: user, content: Be brief.}
      - role: assistant
        content: null
        reasoning_content: '{reply}'
        tool_calls:
        - id: call_1
          type: function
          function: {name: tool_1, arguments: '{}'}
      - {role: tool, content: '{result}', tool_call_id: call_1}
    traits: [no token limit, gzip accepted, the tool choice left to the model]
    streamed:
      breaks: [choice.count, finish.calls-absent, http.mode, shape.detail usage.completion_tokens_details, shape.field,
        stream.dataless, text.broken-character, text.empty, text.markup, text.repeated, tools.arguments, tools.as-text,
        tools.duplicate-id, 'tools.head tool_calls[].function.name', tools.head-repeated, tools.strict-schema, tools.unoffered,
        usage.missing usage (after http.broken), usage.missing usage (after stream.cut), usage.missing usage (after stream.payload)]
      degrades: [error.garbled, error.in-stream, error.status-200, shape.field usage.completion_tokens, shape.field usage.prompt_tokens,
        stream.after-end, stream.unterminated, usage.falls, usage.implausible, usage.missing, usage.placement, usage.zero]
      spares: [choice.index, finish.calls-absent finish reason (after text), http.broken, http.redirect status (keeping
          the method), shape.field choices (missing in the usage chunk), shape.field choices (null in the usage chunk),
        'shape.field choices[].delta.reasoning_content', 'shape.field choices[].delta.role', 'shape.field choices[].delta.tool_calls[].type',
        'shape.field choices[].finish_reason', 'shape.field choices[].index', shape.field id, shape.field object, shape.field
          usage.total_tokens, text.markup text (beside a call), tools.arguments arguments (after tools.index), 'tools.head-repeated
          tool_calls[].id', 'tools.index tool_calls[].index (in two ways)', 'tools.index tool_calls[].index (missing in
          its arguments)', 'tools.index tool_calls[].index (skipped)', usage.placement choices]
    unstreamed:
      breaks: [chat.role, choice.count, finish.calls-absent, http.mode, 'shape.detail choices[].message.content', shape.detail
          created (fraction), shape.detail model, shape.detail object, shape.detail usage.completion_tokens_details, shape.detail
          usage.prompt_tokens_details, shape.field, text.broken-character, text.empty, text.markup, tools.arguments, tools.as-text,
        tools.duplicate-id, tools.head, 'tools.head tool_calls[].type (wrong)', tools.strict-schema, tools.unoffered]
      degrades: [error.garbled, error.status-200, shape.field usage.completion_tokens (text), shape.field usage.prompt_tokens
          (text), usage.implausible, usage.missing, usage.zero]
      spares: [choice.index, finish.calls-absent finish reason (after text), http.redirect status (keeping the method),
        shape.detail model (empty), 'shape.field choices[].index (text)', 'shape.field choices[].message.reasoning_content',
        shape.field id (empty), shape.field usage.total_tokens (text), text.markup text (beside a call), 'tools.head tool_calls[].id
          (empty)', 'tools.head tool_calls[].type']
  responses:
    headers: {accept-encoding: 'gzip, deflate', accept: application/json, user-agent: pydantic-ai/2.85.0, x-stainless-lang: python,
      x-stainless-package-version: 3.77.0, x-stainless-os: Linux, x-stainless-arch: x64, x-stainless-runtime: CPython,
      x-stainless-runtime-version: 3.11.7, x-stainless-async: 'async:asyncio', x-stainless-retry-count: '0', x-stainless-read-timeout: '600'}
    request:
      model: model
      stream: true
      input:
      - {role: user, content: Be brief.}
      instructions: Be brief.
      tool_choice: auto
      tools:
      - type: function
        name: tool_1
        description: Never call this.
        parameters:
          additionalProperties: false
          required: [p1]
          type: object
          properties:
            p1: {type: string}
        strict: true
    after_call:
      input:
      - {role: user, content: Be brief.}
      - {role: assistant, content: '<think>

          {reply}

          </think>'}
      - {type: function_call, call_id: call_1, name: tool_1, arguments: '{}'}
      - {type: function_call_output, call_id: call_1, output: '{result}'}
    traits: [no token limit, gzip accepted, the tool choice left to the model]
    streamed:
      breaks: [http.mode, responses.deltas arguments, responses.deltas text, responses.item output_index (never done),
        responses.item-id item.id, responses.unclosed (a late event), shape.detail item.id, shape.detail logprobs (number
          in response.output_text.done), shape.detail response.incomplete_details (number in response.completed), shape.field
          arguments (number in response.function_call_arguments.done), shape.field delta, shape.field item, shape.field
          item.arguments, shape.field item.call_id (number in response.output_item.added function_call), shape.field item.name,
        shape.field item.type (in two ways), 'shape.field output[].type', shape.field part (missing in response.reasoning_summary_part.added),
        shape.field part (null in response.reasoning_summary_part.added), shape.field part (number in response.reasoning_summary_part.added),
        shape.field part.text (missing in response.reasoning_summary_part.added summary_text), shape.field part.text (null
          in response.reasoning_summary_part.added summary_text), shape.field part.text (number in response.reasoning_summary_part.added
          summary_text), shape.field response, shape.field response.output (missing in response.completed), shape.field
          response.output (null in response.completed), shape.field response.output (number in response.completed), shape.field
          response.usage, shape.field type, stream.dataless, text.broken-character, text.empty, text.markup, tools.arguments,
        tools.as-text, tools.duplicate-id, tools.strict-schema, tools.unoffered]
      degrades: [error.garbled, error.in-stream type (text), error.status-200, shape.field response.usage.input_tokens,
        shape.field response.usage.output_tokens, stream.after-end, stream.cut (between items), stream.unterminated, usage.implausible,
        usage.missing, usage.zero]
      spares: [error.in-stream, http.redirect status (keeping the method), responses.deltas arguments (less arguments
          at the end), responses.deltas text (less text at the end), responses.item-id item.id (reused), shape.detail
          item.id (empty in response.output_item.done function_call), shape.detail item.id (missing in response.output_item.done
          function_call), shape.detail item.id (null in response.output_item.done function_call), shape.detail item.id
          (number in response.output_item.done function_call), shape.field delta (missing in response.reasoning_summary_text.delta),
        shape.field delta (null in response.reasoning_summary_text.delta), shape.field item.arguments (missing in response.output_item.done
          function_call), shape.field item.arguments (null in response.output_item.done function_call), shape.field item.arguments
          (number in response.output_item.done function_call), shape.field item.name (empty in response.output_item.done
          function_call), shape.field item.name (missing in response.output_item.done function_call), shape.field item.name
          (null in response.output_item.done function_call), shape.field item.name (number in response.output_item.done
          function_call), text.markup text (beside a call)]
    unstreamed:
      breaks: [http.mode, shape.detail error, shape.detail incomplete_details, 'shape.detail output[].content[].annotations',
        'shape.detail output[].summary (number in reasoning)', 'shape.detail output[].summary[].text', shape.field, shape.unknown-event,
        text.broken-character, text.empty, text.markup, tools.arguments, tools.as-text, tools.duplicate-id, tools.strict-schema,
        tools.unoffered]
      degrades: [error.garbled, shape.field usage.input_tokens, shape.field usage.output_tokens, usage.implausible, usage.missing,
        usage.zero]
      spares: [error.status-200, http.redirect status (keeping the method), shape.detail error (missing), shape.detail
          incomplete_details (missing), shape.field id, 'shape.field output[].content[].type', 'shape.field output[].encrypted_content',
        'shape.field output[].id', 'shape.field output[].role', 'shape.field output[].status', shape.field status, shape.field
          usage.total_tokens, text.markup text (beside a call)]
  messages:
    key_header: authorization
    headers: {accept-encoding: 'gzip, deflate', x-stainless-timeout: NOT_GIVEN, x-stainless-retry-count: '0', x-stainless-read-timeout: '600',
      accept: application/json, user-agent: pydantic-ai/2.85.0, x-stainless-lang: python, x-stainless-package-version: 2.25.0,
      x-stainless-os: Linux, x-stainless-arch: x64, x-stainless-runtime: CPython, x-stainless-runtime-version: 3.11.7,
      x-stainless-async: 'async:asyncio', anthropic-version: '2026-10-21'}
    request:
      max_tokens: 16384
      messages:
      - role: user
        content:
        - {type: text, text: Be brief.}
      model: model
      stream: true
      system:
      - {type: text, text: Be brief.}
      tool_choice: {type: auto}
      tools:
      - name: tool_1
        description: Never call this.
        input_schema:
          additionalProperties: false
          required: [p1]
          type: object
          properties:
            p1: {type: string}
    after_call:
      messages:
      - role: user
        content:
        - {type: text, text: Be brief.}
      - role: assistant
        content:
        - {type: thinking, thinking: '{reply}', signature: '{reply}'}
        - type: tool_use
          id: call_1
          name: tool_1
          input: {}
      - role: user
        content:
        - type: tool_result
          tool_use_id: call_1
          content:
          - {type: text, text: '{result}'}
          is_error: false
    traits: [gzip accepted, the tool choice left to the model]
    streamed:
      breaks: [finish.calls-absent, finish.missing stop_reason (after http.broken), finish.missing stop_reason (after
          stream.cut), finish.missing stop_reason (after stream.payload), http.bom, http.mode, messages.block, messages.delta-type,
        messages.event-name, messages.order type (no start), shape.detail delta.stop_details, shape.detail message.usage.cache_creation,
        shape.field content_block, shape.field content_block.id (number in content_block_start tool_use), shape.field
          content_block.input, shape.field content_block.name, shape.field content_block.text (number in content_block_start
          text), shape.field content_block.thinking (number in content_block_start thinking), shape.field content_block.type,
        shape.field delta, shape.field delta.partial_json, shape.field delta.signature (number in content_block_delta
          signature_delta), shape.field delta.text, shape.field delta.thinking (number in content_block_delta thinking_delta),
        shape.field delta.type, shape.field index (missing in content_block_start), shape.field index (null in content_block_start),
        shape.field index (text in content_block_delta), shape.field index (text in content_block_start), shape.field
          message (number in message_start), shape.field message.usage, shape.field type, shape.field usage, stream.unterminated
          (after http.broken), stream.unterminated (after stream.cut), text.broken-character, text.empty, text.markup,
        text.repeated, tools.arguments, tools.as-text, tools.duplicate-id, tools.invented, tools.schema]
      degrades: [error.garbled, error.in-stream, error.status-200, finish.missing stop_reason (no event), shape.field
          usage.cache_creation_input_tokens, shape.field usage.cache_read_input_tokens, shape.field usage.input_tokens,
        shape.field usage.output_tokens, usage.implausible, usage.zero]
      spares: [finish.calls-absent finish reason (after text), http.redirect status (keeping the method), messages.block
          (the last), messages.block index (a delta after its stop), messages.block index (skipped), messages.block index
          (stopped twice), messages.event-name event (wrong), shape.field index (throughout), 'text.empty content[]',
        text.markup text (beside a call)]
    unstreamed:
      breaks: [finish.calls-absent, http.mode, shape.detail stop_details, shape.detail usage.cache_creation, shape.field,
        text.broken-character, text.empty, text.markup, tools.as-text, tools.duplicate-id, tools.invented, tools.schema]
      degrades: [error.garbled, error.status-200, shape.field usage.cache_creation_input_tokens, shape.field usage.cache_read_input_tokens,
        shape.field usage.input_tokens, shape.field usage.output_tokens, usage.implausible, usage.zero]
      spares: [finish.calls-absent finish reason (after text), http.redirect status (keeping the method), 'shape.field
          content[].id (empty in tool_use)', shape.field id, shape.field role, shape.field stop_reason, shape.field stop_sequence,
        'text.empty content[]', text.markup text (beside a call)]
  gemini:
    headers: {accept: '*/*', accept-encoding: 'gzip, deflate', x-server-timeout: '1200', user-agent: google-genai-sdk/3.12.0
        gl-python/3.11.7 pydantic-ai/2.85.0, x-goog-api-client: google-genai-sdk/3.12.0 gl-python/3.11.7}
    request:
      contents:
      - role: user
        parts:
        - {text: Be brief.}
      systemInstruction:
        parts:
        - {text: Be brief.}
        role: user
      tools:
      - functionDeclarations:
        - name: tool_1
          description: Never call this.
          parametersJsonSchema:
            additionalProperties: false
            required: [p1]
            type: object
            properties:
              p1: {type: string}
      toolConfig:
        functionCallingConfig: {mode: VALIDATED}
      generationConfig:
        responseModalities: [TEXT]
    after_call:
      contents:
      - role: user
        parts:
        - {text: Be brief.}
      - role: model
        parts:
        - {text: '{reply}', thought: true, thoughtSignature: '{reply}'}
        - functionCall:
            id: call_1
            name: tool_1
            args: {}
          thoughtSignature: c2tpcF90aG91Z2h0X3NpZ25hdHVyZV92YWxpZGF0b3I=
      - role: user
        parts:
        - functionResponse:
            id: call_1
            name: tool_1
            response: {return_value: '{result}'}
    spelling: {parametersJsonSchema: parameters_json_schema}
    traits: [no token limit, an SDK's headers, gzip accepted, a role on its system prompt, the placeholder signature in
        base64, validated calls]
    streamed:
      breaks: [choice.count, finish.missing, gemini.envelope, gemini.framing, gemini.signature, http.bom, shape.detail,
        shape.field, 'shape.field candidates[].content.role (number)', stream.dataless, stream.metadata, text.broken-character,
        text.empty, text.markup, text.repeated, tools.as-text, tools.duplicate-id, tools.invented, tools.schema, usage.missing
          usageMetadata (after http.broken), usage.missing usageMetadata (after stream.cut)]
      degrades: [error.garbled, error.in-stream, shape.field usageMetadata.candidatesTokenCount, shape.field usageMetadata.promptTokenCount,
        shape.field usageMetadata.thoughtsTokenCount, usage.implausible, usage.missing, usage.sum usageMetadata.totalTokenCount
          (a part is 0), usage.zero]
      spares: [choice.index, error.status-200, 'finish.missing candidates[].finishReason (after stream.cut)', 'shape.detail
          candidates[].content.role', 'shape.field candidates[].content.role', 'shape.field candidates[].index', shape.field
          usageMetadata.totalTokenCount, stream.cut (after usage), text.markup text (beside a call)]
    unstreamed:
      breaks: [gemini.envelope, gemini.signature, http.bom, http.mode, shape.detail, shape.field, 'shape.field candidates[].content.role
          (number)', text.broken-character, text.empty, text.markup, tools.as-text, tools.duplicate-id, tools.invented,
        tools.schema]
      degrades: [error.garbled, error.status-200, shape.field usageMetadata.candidatesTokenCount, shape.field usageMetadata.promptTokenCount,
        shape.field usageMetadata.thoughtsTokenCount, usage.implausible, usage.missing, usage.sum usageMetadata.totalTokenCount
          (a part is 0), usage.zero]
      spares: [choice.index, 'shape.detail candidates[].content.role', 'shape.field candidates[].content.role', 'shape.field
          candidates[].index', shape.field usageMetadata.totalTokenCount, text.markup text (beside a call)]
