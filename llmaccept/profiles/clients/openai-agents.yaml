# Measured on the real client. Do not edit: "tox -e clients -- openai-agents --write" writes it anew.
name: OpenAI Agents
version: 0.30.0
apis:
  chat:
    headers: {accept-encoding: 'gzip, deflate', accept: application/json, user-agent: Agents/Python 0.30.0, x-stainless-lang: python,
      x-stainless-package-version: 3.77.0, x-stainless-os: Linux, x-stainless-arch: x64, x-stainless-runtime: CPython,
      x-stainless-runtime-version: 3.11.7, x-stainless-async: 'async:asyncio', x-stainless-retry-count: '0', x-stainless-read-timeout: '600'}
    request:
      model: model
      stream: true
      messages:
      - {role: system, content: Be brief.}
      - {role: user, content: Be brief.}
      stream_options: {include_usage: true}
      tools:
      - type: function
        function:
          name: tool_1
          description: Never call this.
          parameters:
            required: [p1]
            title: Text.
            type: object
            additionalProperties: false
            properties:
              p1: {title: Text., type: string}
          strict: true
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
    traits: [no token limit, gzip accepted]
    streamed:
      breaks: [choice.count, finish.calls-absent, http.mode, shape.detail usage.completion_tokens_details, shape.detail
          usage.prompt_tokens_details, shape.field, stream.dataless, text.broken-character, text.empty, text.markup, text.repeated,
        tools.arguments, tools.as-text, tools.duplicate-id, tools.head, tools.strict-schema, tools.unoffered, usage.missing
          usage (after http.broken), usage.missing usage (after stream.cut), usage.missing usage (after stream.payload)]
      degrades: [error.detail, error.garbled, error.in-stream, error.shape, shape.field usage.completion_tokens, shape.field
          usage.prompt_tokens, stream.after-end, stream.unterminated, usage.falls, usage.implausible, usage.missing, usage.zero]
      spares: [error.detail error.type, finish.calls-absent finish reason (after text), http.broken, http.redirect status
          (keeping the method), shape.field choices (missing in the usage chunk), shape.field choices (null in the usage
          chunk), 'shape.field choices[].delta.role', 'shape.field choices[].delta.tool_calls[].type', 'shape.field choices[].finish_reason',
        shape.field id, shape.field object, shape.field usage.total_tokens, text.markup text (beside a call), tools.arguments
          arguments (after tools.index), 'tools.head tool_calls[].id (after tools.index)', 'tools.head tool_calls[].type',
        'tools.index tool_calls[].index (in two ways)', 'tools.index tool_calls[].index (skipped)']
    unstreamed:
      breaks: [choice.count, finish.calls-absent, http.mode, 'shape.detail choices[].message.content', shape.detail usage.completion_tokens_details,
        shape.detail usage.prompt_tokens_details, shape.field, text.broken-character, text.empty, text.markup, tools.arguments,
        tools.as-text, tools.duplicate-id, tools.head, tools.strict-schema, tools.unoffered]
      degrades: [error.detail, error.garbled, error.shape, shape.field usage.completion_tokens, shape.field usage.prompt_tokens,
        usage.implausible, usage.missing, usage.zero]
      spares: [choice.index, error.detail error.type, error.status-200, finish.calls-absent finish reason (after text),
        http.redirect status (keeping the method), 'shape.field choices[].finish_reason', 'shape.field choices[].index',
        'shape.field choices[].message.role', shape.field id, shape.field usage.total_tokens, text.markup text (beside
          a call)]
  responses:
    headers: {accept-encoding: 'gzip, deflate', accept: application/json, user-agent: Agents/Python 0.30.0, x-stainless-lang: python,
      x-stainless-package-version: 3.77.0, x-stainless-os: Linux, x-stainless-arch: x64, x-stainless-runtime: CPython,
      x-stainless-runtime-version: 3.11.7, x-stainless-async: 'async:asyncio', x-stainless-raw-response: stream, x-stainless-retry-count: '0',
      x-stainless-read-timeout: '600'}
    request:
      model: model
      stream: true
      include: []
      input:
      - {role: user, content: Be brief.}
      instructions: Be brief.
      tools:
      - type: function
        name: tool_1
        description: Never call this.
        parameters:
          required: [p1]
          title: Text.
          type: object
          additionalProperties: false
          properties:
            p1: {title: Text., type: string}
        strict: true
    after_call:
      input:
      - {role: user, content: Be brief.}
      - {type: reasoning, summary: '{reply}', encrypted_content: '{reply}', id: '{reply}', status: '{reply}'}
      - {type: function_call, call_id: call_1, name: tool_1, arguments: '{}', id: '{reply}', status: '{reply}'}
      - {type: function_call_output, call_id: call_1, output: '{result}'}
    traits: [no token limit, gzip accepted]
    streamed:
      breaks: [http.mode, 'responses.output response.output[]', responses.status, 'shape.detail response.output[].id (number
          in response.completed function_call)', 'shape.detail response.output[].summary', 'shape.detail response.output[].summary[].text',
        shape.detail response.usage.input_tokens_details (number in response.completed), shape.detail response.usage.output_tokens_details
          (number in response.completed), shape.field item, 'shape.field output[].type', shape.field response (missing
          in response.completed), shape.field response (null in response.completed), shape.field response (number in response.completed),
        shape.field response.id (number in response.completed), shape.field response.output (missing in response.completed),
        shape.field response.output (null in response.completed), shape.field response.output (number in response.completed),
        'shape.field response.output[].arguments', 'shape.field response.output[].call_id', 'shape.field response.output[].content',
        'shape.field response.output[].content[].text', 'shape.field response.output[].encrypted_content', 'shape.field
          response.output[].id (number in response.completed reasoning)', 'shape.field response.output[].name', 'shape.field
          response.output[].type', shape.field response.usage (number in response.completed), shape.field type, stream.dataless,
        stream.unterminated, text.broken-character, text.empty, text.markup, tools.arguments, tools.as-text, tools.duplicate-id,
        tools.strict-schema, tools.unoffered]
      degrades: [error.detail, error.garbled, error.in-stream type (text), error.shape, error.status-200, shape.field
          response.usage.input_tokens, shape.field response.usage.output_tokens, usage.implausible, usage.missing, usage.zero]
      spares: [error.detail error.type, error.in-stream, http.redirect status (keeping the method), responses.status response.status,
        'shape.detail response.output[].summary (missing in response.completed reasoning)', 'shape.detail response.output[].summary[].text
          (missing in response.completed reasoning summary_text)', shape.field item (missing in response.output_item.added),
        shape.field item (null in response.output_item.added), shape.field item (number in response.output_item.added),
        shape.field item.content (in two ways), text.markup text (beside a call)]
    unstreamed:
      breaks: [http.mode, responses.status, 'shape.detail output[].id (number in function_call)', 'shape.detail output[].summary',
        'shape.detail output[].summary[].text', shape.detail usage.input_tokens_details (number), shape.detail usage.output_tokens_details
          (number), shape.field, shape.field id (number), 'shape.field output[].id (number in reasoning)', shape.unknown-event,
        text.broken-character, text.empty, text.markup, tools.arguments, tools.as-text, tools.duplicate-id, tools.strict-schema,
        tools.unoffered]
      degrades: [error.detail, error.garbled, error.shape, error.status-200, shape.field usage.input_tokens, shape.field
          usage.output_tokens, usage.implausible, usage.missing, usage.zero]
      spares: [error.detail error.type, http.redirect status (keeping the method), responses.status status, 'shape.detail
          output[].summary (missing in reasoning)', 'shape.detail output[].summary[].text (missing in reasoning summary_text)',
        shape.field id, 'shape.field output[].content[].logprobs', 'shape.field output[].content[].type', 'shape.field
          output[].id', 'shape.field output[].role', 'shape.field output[].status', shape.field status, shape.field usage.total_tokens,
        text.markup text (beside a call)]
