# Measured on the real client. Do not edit: "tox -e clients -- vercel-ai --write" writes it anew.
name: Vercel AI
version: 7.1.21
apis:
  chat:
    headers: {user-agent: ai-sdk-openai/4.0.145 ai-sdk-provider-utils/5.0.99 node.js/26, accept: '*/*', accept-language: '*',
      sec-fetch-mode: cors, accept-encoding: 'gzip, deflate'}
    request:
      model: model
      messages:
      - {role: system, content: Be brief.}
      - {role: user, content: Be brief.}
      tools:
      - type: function
        function:
          name: tool_1
          description: Never call this.
          parameters:
            $schema: http://json-schema.org/draft-07/schema#
            type: object
            required: [p1]
            additionalProperties: false
            properties:
              p1: {type: string}
      tool_choice: auto
      stream: true
      stream_options: {include_usage: true}
    after_call:
      messages:
      - {role: system, content: Be brief.}
      - {role: user, content: Be brief.}
      - role: assistant
        content: null
        tool_calls:
        - id: call_1
          type: function
          function: {name: tool_1, arguments: '{}'}
      - {role: tool, content: '{result}', tool_call_id: call_1}
    traits: [no token limit, gzip accepted, the tool choice left to the model, a schema that names its dialect]
    streamed:
      breaks: [chat.role role (wrong), choice.count, finish.calls-absent, finish.missing, finish.unknown, http.mode, shape.detail,
        shape.detail created (text in the usage chunk), shape.detail created (text), shape.detail model (number in the
          usage chunk), shape.detail model (number), shape.field, shape.field id (number in the usage chunk), shape.field
          id (number), shape.field usage.completion_tokens (text in the usage chunk), shape.field usage.prompt_tokens
          (text in the usage chunk), shape.field usage.total_tokens (text in the usage chunk), stream.dataless data, text.broken-character,
        text.empty, text.markup, text.repeated, tools.arguments, tools.as-text, 'tools.head tool_calls[].function.name',
        'tools.head tool_calls[].type (wrong)', tools.invented, tools.schema, usage.missing usage (after http.broken),
        usage.missing usage (after stream.cut), usage.missing usage (after stream.payload)]
      degrades: [error.detail, error.garbled, error.shape, shape.field usage.completion_tokens, shape.field usage.prompt_tokens,
        stream.unterminated, usage.falls, usage.implausible, usage.missing, usage.zero]
      spares: [choice.index, error.detail error.type, error.in-stream, finish.calls-absent finish reason (after text),
        http.redirect status (keeping the method), 'shape.detail choices[].finish_reason', shape.detail created, shape.detail
          model, shape.detail service_tier, 'shape.field choices[].delta.reasoning_content', shape.field id, shape.field
          object, shape.field usage.total_tokens, text.markup text (beside a call), tools.arguments arguments (after tools.index),
        'tools.index tool_calls[].index (reused)', 'tools.index tool_calls[].index (skipped)']
    unstreamed:
      breaks: [chat.role role (wrong), choice.count, finish.calls-absent, finish.missing, finish.unknown, http.mode, 'shape.detail
          choices[].message.content', shape.detail created (text), shape.detail model (number), shape.detail usage.completion_tokens_details,
        shape.detail usage.completion_tokens_details.reasoning_tokens, shape.detail usage.prompt_tokens_details, shape.detail
          usage.prompt_tokens_details.cached_tokens, shape.field, shape.field id (number), shape.field usage.completion_tokens
          (text), shape.field usage.prompt_tokens (text), shape.field usage.total_tokens (text), text.broken-character,
        text.empty, text.markup, tools.arguments, tools.as-text, tools.head, tools.invented, tools.schema]
      degrades: [error.detail, error.garbled, error.shape, error.status-200, shape.field usage.completion_tokens, shape.field
          usage.prompt_tokens, usage.implausible, usage.missing, usage.zero]
      spares: [choice.index, error.detail error.type, finish.calls-absent finish reason (after text), http.redirect status
          (keeping the method), 'shape.field choices[].message.reasoning_content', shape.field id, shape.field usage.total_tokens,
        text.markup text (beside a call), 'tools.head tool_calls[].id']
  responses:
    headers: {user-agent: ai-sdk-openai/4.0.145 ai-sdk-provider-utils/5.0.99 node.js/26, accept: '*/*', accept-language: '*',
      sec-fetch-mode: cors, accept-encoding: 'gzip, deflate'}
    request:
      model: model
      input:
      - {role: system, content: Be brief.}
      - role: user
        content:
        - {type: input_text, text: Be brief.}
      tools:
      - type: function
        name: tool_1
        description: Never call this.
        parameters:
          $schema: http://json-schema.org/draft-07/schema#
          type: object
          required: [p1]
          additionalProperties: false
          properties:
            p1: {type: string}
        strict: false
      tool_choice: auto
      stream: true
    after_call:
      input:
      - {role: system, content: Be brief.}
      - role: user
        content:
        - {type: input_text, text: Be brief.}
      - {type: item_reference, id: '{reply}'}
      - {type: function_call, call_id: call_1, name: tool_1, arguments: '{}'}
      - {type: function_call_output, call_id: call_1, output: '{result}'}
    traits: [no token limit, gzip accepted, the tool choice left to the model, a schema that names its dialect]
    streamed:
      breaks: [http.mode, responses.deltas arguments, responses.deltas item (less arguments at the end), responses.deltas
          text, responses.item output_index (never added), responses.item output_index (never done), responses.item-id
          item.type, responses.unclosed, shape.detail item.id, shape.detail item.status (missing in response.output_item.done
          function_call), shape.detail item.status (null in response.output_item.done function_call), shape.detail item.status
          (number in response.output_item.done function_call), shape.detail response.created_at, shape.detail response.incomplete_details
          (number in response.completed), shape.detail response.model, shape.detail response.reasoning (number in response.completed),
        shape.detail response.service_tier, shape.detail response.usage.input_tokens_details (number in response.completed),
        shape.detail response.usage.input_tokens_details.cache_write_tokens, shape.detail response.usage.input_tokens_details.cached_tokens
          (text in response.completed), shape.detail response.usage.output_tokens_details (number in response.completed),
        shape.detail response.usage.output_tokens_details.reasoning_tokens (text in response.completed), shape.detail
          summary_index, shape.field arguments, shape.field delta, shape.field item, shape.field item.arguments, shape.field
          item.call_id, shape.field item.encrypted_content, shape.field item.id, shape.field item.name, shape.field item.type,
        shape.field item_id (missing in response.function_call_arguments.delta), shape.field item_id (missing in response.function_call_arguments.done),
        shape.field item_id (missing in response.output_text.delta), shape.field item_id (missing in response.reasoning_summary_part.added),
        shape.field item_id (missing in response.reasoning_summary_part.done), shape.field item_id (missing in response.reasoning_summary_text.delta),
        shape.field item_id (number in response.function_call_arguments.delta), shape.field item_id (number in response.function_call_arguments.done),
        shape.field item_id (number in response.output_text.delta), shape.field item_id (number in response.reasoning_summary_part.added),
        shape.field item_id (number in response.reasoning_summary_part.done), shape.field item_id (number in response.reasoning_summary_text.delta),
        shape.field logprobs, 'shape.field output[].type', shape.field output_index, shape.field response, shape.field
          response.id, shape.field response.usage (number in response.completed), shape.field response.usage.input_tokens,
        shape.field response.usage.output_tokens, shape.field response.usage.total_tokens, shape.field summary_index,
        shape.field type, stream.dataless data, stream.unterminated, text.broken-character, text.empty, text.markup, tools.arguments,
        tools.as-text, tools.invented, tools.schema]
      degrades: [error.detail, error.garbled, error.shape, usage.implausible, usage.missing, usage.zero]
      spares: [error.detail error.type, error.in-stream, http.redirect status (keeping the method), responses.deltas arguments
          (more arguments at the end), responses.deltas text (less text at the end), shape.detail item.id (empty in response.output_item.added
          function_call), shape.detail item.id (empty in response.output_item.done function_call), shape.detail response.created_at
          (missing in response.completed), shape.detail response.created_at (null in response.completed), shape.detail
          response.created_at (number in response.completed), shape.detail response.created_at (number in response.created),
        shape.detail response.created_at (number in response.in_progress), shape.detail response.created_at (text in response.completed),
        shape.detail response.model (empty in response.completed), shape.detail response.model (empty in response.created),
        shape.detail response.model (empty in response.in_progress), shape.detail response.model (missing in response.completed),
        shape.detail response.model (null in response.completed), shape.detail response.model (number in response.completed),
        shape.detail response.service_tier (text in response.completed), shape.detail response.service_tier (text in response.created),
        shape.detail response.service_tier (text in response.in_progress), shape.detail response.usage.input_tokens_details.cache_write_tokens
          (null in response.completed), shape.detail summary_index (missing in response.reasoning_summary_text.done),
        shape.field item.call_id (empty in response.output_item.added function_call), shape.field item.id (empty in response.output_item.added
          message), shape.field item.id (empty in response.output_item.added reasoning), shape.field item.id (empty in
          response.output_item.done message), shape.field item.id (empty in response.output_item.done reasoning), shape.field
          item.name (empty in response.output_item.added function_call), shape.field output_index (missing in response.content_part.added),
        shape.field output_index (missing in response.content_part.done), shape.field output_index (missing in response.output_text.delta),
        shape.field output_index (missing in response.output_text.done), shape.field output_index (missing in response.reasoning_summary_part.added),
        shape.field output_index (missing in response.reasoning_summary_part.done), shape.field output_index (missing
          in response.reasoning_summary_text.delta), shape.field output_index (missing in response.reasoning_summary_text.done),
        shape.field output_index (text in response.content_part.added), shape.field output_index (text in response.content_part.done),
        shape.field output_index (text in response.output_text.done), shape.field output_index (text in response.reasoning_summary_text.done),
        shape.field response.id (empty in response.completed), shape.field response.id (empty in response.created), shape.field
          response.id (empty in response.in_progress), shape.field response.id (missing in response.completed), shape.field
          response.id (null in response.completed), shape.field response.id (number in response.completed), shape.field
          response.usage.total_tokens (missing in response.completed), shape.field summary_index (text in response.reasoning_summary_text.done),
        text.markup text (beside a call)]
    unstreamed:
      breaks: [http.mode, shape.detail created_at, shape.detail error, shape.detail incomplete_details, shape.detail model,
        'shape.detail output[].content[].annotations', 'shape.detail output[].id', 'shape.detail output[].summary', 'shape.detail
          output[].summary[].text', 'shape.detail output[].summary[].type', shape.detail reasoning, shape.detail service_tier,
        shape.detail usage.input_tokens_details (number), shape.detail usage.input_tokens_details.cache_write_tokens,
        shape.detail usage.input_tokens_details.cached_tokens (text), shape.detail usage.output_tokens_details (number),
        shape.detail usage.output_tokens_details.reasoning_tokens (text), shape.field, shape.unknown-event, text.broken-character,
        text.empty, text.markup, tools.arguments, tools.as-text, tools.invented, tools.schema]
      degrades: [error.detail, error.garbled, error.shape, error.status-200, usage.implausible, usage.missing, usage.zero]
      spares: [error.detail error.type, http.redirect status (keeping the method), shape.detail created_at (missing),
        shape.detail created_at (number), shape.detail error (missing), shape.detail incomplete_details (missing), shape.detail
          model (empty), shape.detail model (missing), 'shape.detail output[].id (empty in function_call)', shape.detail
          service_tier (text), shape.detail usage.input_tokens_details.cache_write_tokens (null), shape.field id (empty),
        shape.field id (missing), 'shape.field output[].id (empty in message)', 'shape.field output[].id (empty in reasoning)',
        'shape.field output[].status', shape.field status, shape.field usage.total_tokens (missing), text.markup text
          (beside a call)]
  messages:
    headers: {user-agent: ai-sdk-anthropic/4.0.129 ai-sdk-provider-utils/5.0.99 node.js/26, accept: '*/*', accept-language: '*',
      sec-fetch-mode: cors, accept-encoding: 'gzip, deflate'}
    request:
      model: model
      max_tokens: 4096
      system:
      - {type: text, text: Be brief.}
      messages:
      - role: user
        content:
        - {type: text, text: Be brief.}
      tools:
      - name: tool_1
        description: Never call this.
        input_schema:
          $schema: http://json-schema.org/draft-07/schema#
          type: object
          required: [p1]
          additionalProperties: false
          properties:
            p1: {type: string}
        eager_input_streaming: true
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
      - role: user
        content:
        - {type: tool_result, tool_use_id: call_1, content: '{result}'}
    traits: [gzip accepted, the tool choice left to the model, eager streaming of arguments, a schema that names its dialect]
    streamed:
      breaks: [finish.calls-absent, finish.missing, finish.unfamiliar, finish.unknown, http.mode, messages.block, messages.block
          index (a delta after its stop), messages.block index (never started), messages.delta-type, messages.order type
          (no stop), shape.detail content_block, shape.detail content_block.caller, shape.detail content_block.caller.type,
        shape.detail content_block.input, shape.detail delta.stop_details, shape.detail message.model (number in message_start),
        shape.detail message.usage.service_tier, shape.field, shape.field message.content (number in message_start), shape.field
          message.id (number in message_start), shape.field message.role (number in message_start), shape.unknown-event,
        stream.dataless, stream.unterminated, text.broken-character, text.empty, 'text.empty content[] (after stream.payload)',
        text.markup, text.repeated, tools.arguments, tools.as-text, tools.invented, tools.schema]
      degrades: [error.detail, error.garbled, error.shape, error.status-200, usage.implausible, usage.zero]
      spares: [error.in-stream, finish.calls-absent finish reason (after text), http.redirect status (keeping the method),
        messages.block index, messages.delta-type delta.type (in thinking), shape.detail content_block (tool_use), shape.detail
          content_block.input (missing), shape.field content_block.signature, shape.field message.content, shape.field
          message.id, shape.field message.role, shape.field message.stop_sequence, shape.field message.usage.output_tokens,
        'text.empty content[]', text.markup text (beside a call)]
    unstreamed:
      breaks: [finish.calls-absent, finish.missing, finish.unfamiliar, finish.unknown, http.mode, messages.signature,
        shape.detail, shape.detail model (number), shape.field, shape.field id (number), shape.unknown-event, text.broken-character,
        text.empty, text.markup, tools.as-text, tools.invented, tools.schema]
      degrades: [error.detail, error.garbled, error.shape, error.status-200, usage.implausible, usage.zero]
      spares: [finish.calls-absent finish reason (after text), http.redirect status (keeping the method), 'shape.detail
          content[].id', shape.detail model, shape.detail usage.cache_creation, shape.detail usage.cache_creation.ephemeral_1h_input_tokens,
        shape.detail usage.cache_creation.ephemeral_5m_input_tokens, shape.field id, shape.field role, 'text.empty content[]',
        text.markup text (beside a call)]
  gemini:
    headers: {user-agent: ai-sdk-google/4.0.137 ai-sdk-provider-utils/5.0.91 node.js/26, accept: '*/*', accept-language: '*',
      sec-fetch-mode: cors, accept-encoding: 'gzip, deflate'}
    request:
      generationConfig: {}
      contents:
      - role: user
        parts:
        - {text: Be brief.}
      systemInstruction:
        parts:
        - {text: Be brief.}
      tools:
      - functionDeclarations:
        - name: tool_1
          description: Never call this.
          parametersJsonSchema:
            $schema: http://json-schema.org/draft-07/schema#
            type: object
            required: [p1]
            additionalProperties: false
            properties:
              p1: {type: string}
      toolConfig:
        functionCallingConfig: {mode: AUTO}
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
          thoughtSignature: '{reply}'
      - role: user
        parts:
        - functionResponse:
            id: call_1
            name: tool_1
            response: {name: tool_1, content: '{result}'}
    traits: [no token limit, gzip accepted, the tool choice left to the model, a schema that names its dialect]
    streamed:
      breaks: [choice.count, finish.missing, finish.unfamiliar, finish.unknown, gemini.envelope, http.mode, shape.detail,
        shape.field, stream.dataless, stream.unterminated, text.broken-character, text.empty, text.markup, text.repeated,
        tools.as-text, tools.invented, tools.schema, usage.missing usageMetadata (after http.broken), usage.missing usageMetadata
          (after stream.cut)]
      degrades: [error.detail, error.garbled, error.shape, usage.implausible, usage.missing, usage.sum usageMetadata.totalTokenCount
          (a part is 0), usage.zero]
      spares: [choice.index, error.in-stream, http.redirect status (keeping the method), 'shape.detail candidates[].content.role',
        shape.detail modelVersion, 'shape.field candidates[].content.role', 'shape.field candidates[].index', stream.payload
          (a stray line), text.markup text (beside a call)]
    unstreamed:
      breaks: [finish.missing, finish.unfamiliar, finish.unknown, gemini.envelope, http.mode, shape.detail, shape.field,
        text.broken-character, text.empty, text.markup, tools.as-text, tools.invented, tools.schema]
      degrades: [error.detail, error.garbled, error.shape, usage.implausible, usage.missing, usage.sum usageMetadata.totalTokenCount
          (a part is 0), usage.zero]
      spares: [choice.index, http.redirect status (keeping the method), 'shape.detail candidates[].content.role', shape.detail
          modelVersion, 'shape.field candidates[].content.role', 'shape.field candidates[].index', text.markup text (beside
          a call)]
