# Measured on the real client. Do not edit: "tox -e clients -- opencode --write" writes it anew.
name: OpenCode
version: 1.19.5
agent: true
apis:
  chat:
    modes: [streamed]
    opening_tokens: 8000
    opening_tools: 11
    headers: {user-agent: opencode/1.19.5 ai-sdk/provider-utils/4.0.23 runtime/bun/1.4.4, x-opencode-session-id: ses_10000000000000000000000001,
      x-session-affinity: ses_10000000000000000000000001, x-session-id: ses_10000000000000000000000001, accept: '*/*',
      accept-encoding: 'gzip, deflate, br, zstd'}
    request:
      model: model
      max_tokens: 32000
      messages:
      - {role: system, content: Be brief.}
      - {role: user, content: Be brief.}
      tools:
      - type: function
        function:
          name: tool_1
          description: Never call this.
          parameters:
            $schema: https://json-schema.org/draft/2020-12/schema
            type: object
            required: [p1]
            properties:
              p1: {type: string, description: Text.}
              p2: {minimum: -9007199254740991, exclusiveMinimum: 0, type: integer, maximum: 9007199254740991, description: Text.}
              p3: {type: boolean, description: Text.}
              p4:
                type: array
                items:
                  type: object
                  required: [p1]
                  properties:
                    p1: {type: string, description: Text.}
                    p2:
                      type: array
                      items:
                        type: object
                        required: [p1]
                        properties:
                          p1: {type: string, description: Text.}
                      description: Text.
                description: Text.
              p5:
                type: string
                enum: [Text.]
                description: Text.
                default: Text.
              p6: {type: number, description: Text.}
      tool_choice: auto
      stream: true
      stream_options: {include_usage: true}
    after_call:
      messages:
      - {role: system, content: Be brief.}
      - {role: user, content: Be brief.}
      - role: assistant
        content: ''
        reasoning_content: '{reply}'
        tool_calls:
        - id: call_1
          type: function
          function: {name: tool_1, arguments: '{}'}
      - {role: tool, content: '{result}', tool_call_id: call_1}
    traits: ['a limit of 32,000 tokens', gzip accepted, brotli and zstd accepted, OpenCode's headers, empty text beside
        a call, the tool choice left to the model, described parameters]
    streamed:
      breaks: [chat.role role (wrong), choice.count, finish.calls-absent, finish.missing, finish.unknown, http.mode, shape.detail,
        shape.detail created (text in the usage chunk), shape.detail created (text), shape.detail model (number in the
          usage chunk), shape.detail model (number), shape.field, shape.field id (number in the usage chunk), shape.field
          id (number), shape.field usage.completion_tokens (text in the usage chunk), shape.field usage.prompt_tokens
          (text in the usage chunk), shape.field usage.total_tokens (text in the usage chunk), stream.dataless data, text.broken-character,
        text.empty, text.markup, text.repeated, tools.arguments, tools.as-text, tools.duplicate-id, tools.head, tools.invented,
        tools.schema, usage.missing usage (after http.broken), usage.missing usage (after stream.cut), usage.missing usage
          (after stream.payload)]
      degrades: [error.garbled, error.status-200, shape.field usage.completion_tokens, shape.field usage.prompt_tokens,
        stream.unterminated, usage.falls, usage.implausible, usage.missing, usage.parts, usage.zero]
      spares: [choice.index, error.in-stream, http.redirect status (keeping the method), 'shape.detail choices[].finish_reason',
        shape.detail created, shape.detail model, shape.detail service_tier, 'shape.field choices[].delta.tool_calls[].type',
        'shape.field choices[].index', 'shape.field choices[].logprobs', shape.field id, shape.field object, shape.field
          usage.total_tokens, tools.arguments arguments (after tools.index), 'tools.head tool_calls[].id (after tools.index)',
        'tools.head tool_calls[].type', 'tools.index tool_calls[].index (missing in a call''s head)', 'tools.index tool_calls[].index
          (skipped)']
  responses:
    modes: [streamed]
    opening_tokens: 8000
    opening_tools: 11
    headers: {user-agent: opencode/1.19.5 ai-sdk/provider-utils/4.0.40 runtime/bun/1.4.4, x-opencode-session-id: ses_10000000000000000000000001,
      x-session-affinity: ses_10000000000000000000000001, x-session-id: ses_10000000000000000000000001, accept: '*/*',
      accept-encoding: 'gzip, deflate, br, zstd'}
    request:
      model: model
      input:
      - {role: system, content: Be brief.}
      - role: user
        content:
        - {type: input_text, text: Be brief.}
      max_output_tokens: 32000
      store: false
      prompt_cache_key: ses_10000000000000000000000001
      tools:
      - type: function
        name: tool_1
        description: Never call this.
        parameters:
          required: [p1]
          type: object
          properties:
            p1: {description: Text., type: string}
            p2: {description: Text., type: integer}
            p3: {description: Text., type: boolean}
            p4:
              description: Text.
              items:
                required: [p1]
                type: object
                properties:
                  p1: {description: Text., type: string}
                  p2:
                    description: Text.
                    items:
                      required: [p1]
                      type: object
                      properties:
                        p1: {description: Text., type: string}
                    type: array
              type: array
            p5:
              description: Text.
              enum: [Text.]
              type: string
            p6: {description: Text., type: number}
        strict: false
      tool_choice: auto
      stream: true
    after_call:
      input:
      - {role: system, content: Be brief.}
      - role: user
        content:
        - {type: input_text, text: Be brief.}
      - {type: reasoning, summary: '{reply}', encrypted_content: '{reply}'}
      - {type: function_call, call_id: call_1, name: tool_1, arguments: '{}'}
      - {type: function_call_output, call_id: call_1, output: '{result}'}
    traits: ['a limit of 32,000 tokens', storage switched off, a prompt cache key, gzip accepted, brotli and zstd accepted,
      OpenCode's headers, the tool choice left to the model, described parameters]
    streamed:
      breaks: [http.mode, responses.deltas item (less arguments at the end), responses.deltas text, responses.item, responses.item-id,
        responses.item-status, responses.unclosed, shape.detail item.id (missing in response.output_item.done function_call),
        shape.detail item.id (null in response.output_item.done function_call), shape.detail item.id (number in response.output_item.done
          function_call), shape.detail item.status (missing in response.output_item.done function_call), shape.detail
          item.status (null in response.output_item.done function_call), shape.detail item.status (number in response.output_item.done
          function_call), shape.detail response.incomplete_details (number in response.completed), shape.detail response.reasoning
          (number in response.completed), shape.detail response.service_tier (number in response.completed), shape.detail
          response.usage.input_tokens_details (number in response.completed), shape.detail response.usage.input_tokens_details.cache_write_tokens,
        shape.detail response.usage.input_tokens_details.cached_tokens (text in response.completed), shape.detail response.usage.output_tokens_details
          (number in response.completed), shape.detail response.usage.output_tokens_details.reasoning_tokens (text in
          response.completed), shape.field delta (missing in response.output_text.delta), shape.field delta (null in response.output_text.delta),
        shape.field delta (number in response.output_text.delta), shape.field item, shape.field item.arguments, shape.field
          item.call_id, shape.field item.encrypted_content, shape.field item.id, shape.field item.name, shape.field item.type,
        shape.field item_id (empty in response.output_text.delta), shape.field item_id (empty in response.reasoning_summary_part.done),
        shape.field item_id (empty in response.reasoning_summary_text.delta), shape.field item_id (missing in response.output_text.delta),
        shape.field item_id (number in response.output_text.delta), shape.field logprobs, 'shape.field output[].type',
        shape.field output_index (missing in response.output_item.added), shape.field output_index (missing in response.output_item.done),
        shape.field output_index (text in response.output_item.added), shape.field output_index (text in response.output_item.done),
        shape.field response (missing in response.completed), shape.field response (null in response.completed), shape.field
          response (number in response.completed), shape.field response.usage (number in response.completed), shape.field
          response.usage.input_tokens, shape.field response.usage.output_tokens, shape.field type, stream.dataless data,
        stream.unterminated, text.broken-character, text.empty, text.markup, tools.arguments, tools.as-text, tools.duplicate-id,
        tools.invented, tools.schema, usage.missing]
      degrades: [error.garbled, error.status-200, usage.implausible, usage.parts, usage.zero]
      spares: [error.in-stream, http.redirect status (keeping the method), responses.deltas text (less text at the end),
        responses.item output_index (another item's), responses.item output_index (reused), responses.item output_index
          (skipped), responses.item-id item.id (reused), shape.detail response.usage.input_tokens_details.cache_write_tokens
          (null in response.completed), shape.field item.arguments (missing in response.output_item.added function_call),
        shape.field item.arguments (null in response.output_item.added function_call), shape.field item.arguments (number
          in response.output_item.added function_call), shape.field item.call_id (missing in response.output_item.added
          function_call), shape.field item.call_id (null in response.output_item.added function_call), shape.field item.call_id
          (number in response.output_item.added function_call), shape.field item.encrypted_content (number in response.output_item.done
          reasoning), shape.field item.id (missing in response.output_item.done message), shape.field item.id (missing
          in response.output_item.done reasoning), shape.field item.id (null in response.output_item.done message), shape.field
          item.id (null in response.output_item.done reasoning), shape.field item.id (number in response.output_item.done
          message), shape.field item.id (number in response.output_item.done reasoning), shape.field item.name (empty
          in response.output_item.added function_call), shape.field item.name (missing in response.output_item.added function_call),
        shape.field item.name (null in response.output_item.added function_call), shape.field item.name (number in response.output_item.added
          function_call)]
  messages:
    modes: [streamed]
    opening_tokens: 8000
    opening_tools: 11
    headers: {user-agent: opencode/1.19.5 ai-sdk/provider-utils/4.0.46 runtime/bun/1.4.4, x-opencode-session-id: ses_10000000000000000000000001,
      x-session-affinity: ses_10000000000000000000000001, x-session-id: ses_10000000000000000000000001, accept: '*/*',
      accept-encoding: 'gzip, deflate, br, zstd'}
    request:
      model: model
      max_tokens: 32000
      system:
      - type: text
        text: Be brief.
        cache_control: {type: ephemeral}
      messages:
      - role: user
        content:
        - type: text
          text: Be brief.
          cache_control: {type: ephemeral}
      tools:
      - name: tool_1
        description: Never call this.
        input_schema:
          $schema: https://json-schema.org/draft/2020-12/schema
          type: object
          required: [p1]
          properties:
            p1: {type: string, description: Text.}
            p2: {minimum: -9007199254740991, exclusiveMinimum: 0, type: integer, maximum: 9007199254740991, description: Text.}
            p3: {type: boolean, description: Text.}
            p4:
              type: array
              items:
                type: object
                required: [p1]
                properties:
                  p1: {type: string, description: Text.}
                  p2:
                    type: array
                    items:
                      type: object
                      required: [p1]
                      properties:
                        p1: {type: string, description: Text.}
                    description: Text.
              description: Text.
            p5:
              type: string
              enum: [Text.]
              description: Text.
              default: Text.
            p6: {type: number, description: Text.}
      tool_choice: {type: auto}
      stream: true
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
          caller: '{reply}'
          cache_control: {type: ephemeral}
      - role: user
        content:
        - type: tool_result
          tool_use_id: call_1
          content: '{result}'
          cache_control: {type: ephemeral}
    traits: ['a limit of 32,000 tokens', gzip accepted, brotli and zstd accepted, OpenCode's headers, the tool choice
        left to the model, described parameters]
    streamed:
      breaks: [finish.calls-absent, finish.missing, finish.unfamiliar, finish.unknown, http.mode, messages.block, messages.block
          index (a delta after its stop), messages.block index (never started), messages.delta-type, messages.order type
          (no stop), shape.detail content_block, shape.detail content_block.caller, shape.detail content_block.caller.type,
        shape.detail content_block.input, shape.detail delta.stop_details, shape.detail message.model (number in message_start),
        shape.field, shape.field message.content (number in message_start), shape.field message.id (number in message_start),
        shape.field message.role (number in message_start), shape.unknown-event, stream.dataless, stream.unterminated,
        text.broken-character, text.empty, text.markup, text.repeated, tools.arguments, tools.as-text, tools.duplicate-id,
        tools.invented, tools.schema]
      degrades: [error.garbled, error.status-200, usage.implausible, usage.zero]
      spares: [error.in-stream, http.redirect status (keeping the method), messages.block index, messages.block index
          (in two ways), shape.detail content_block (tool_use), shape.detail content_block.input (missing), shape.field
          content_block.signature, shape.field message.content, shape.field message.id, shape.field message.role, shape.field
          message.stop_sequence, shape.field message.usage.output_tokens, 'text.empty content[]']
