# Measured on the real client. Do not edit: "tox -e clients -- openai-python --write" writes it anew.
name: OpenAI Python
version: 3.77.0
apis:
  chat:
    headers: {accept-encoding: 'gzip, deflate', accept: application/json, user-agent: AsyncOpenAI/Python 3.77.0, x-stainless-lang: python,
      x-stainless-package-version: 3.77.0, x-stainless-os: Linux, x-stainless-arch: x64, x-stainless-runtime: CPython,
      x-stainless-runtime-version: 3.11.7, x-stainless-async: 'async:asyncio', x-stainless-helper-method: chat.completions.stream,
      x-stainless-retry-count: '0', x-stainless-read-timeout: '600'}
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
            type: object
            required: [p1]
            properties:
              p1: {type: string}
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
          function: {name: tool_1, arguments: '{}', parsed_arguments: null}
          index: 0
        refusal: null
        annotations: null
        audio: null
        function_call: null
        parsed: null
      - {role: tool, content: '{result}', tool_call_id: call_1}
    traits: [no token limit, gzip accepted, empty text beside a call, a call sent back whole]
    streamed:
      breaks: [chat.role, chat.role-repeated, choice.count, finish.calls-absent, http.bom, http.mode, shape.field, stream.dataless,
        text.broken-character, text.empty, text.markup, text.repeated, tools.arguments, tools.as-text, tools.head, tools.head-repeated,
        tools.invented, tools.schema, usage.missing usage (after http.broken), usage.missing usage (after stream.cut),
        usage.missing usage (after stream.payload)]
      degrades: [error.detail, error.garbled, error.in-stream, error.shape, error.status-200, shape.field object (missing
          in the usage chunk), shape.field object (null in the usage chunk), shape.field object (number in the usage chunk),
        shape.field usage.completion_tokens, shape.field usage.prompt_tokens, stream.after-end, stream.unterminated, usage.erased,
        usage.falls, usage.implausible, usage.missing, usage.zero]
      spares: [error.detail error.type, finish.calls-absent finish reason (after text), http.broken, http.redirect status
          (keeping the method), 'shape.field choices[].delta.tool_calls[].type', 'shape.field choices[].finish_reason',
        shape.field id, shape.field usage.total_tokens, text.markup text (beside a call), 'tools.head tool_calls[].type',
        'tools.head-repeated tool_calls[].id']
    unstreamed:
      breaks: [chat.role, choice.count, finish.calls-absent, http.mode, 'shape.detail choices[].message.content', shape.field,
        text.broken-character, text.empty, text.markup, tools.arguments, tools.as-text, tools.head, tools.invented, tools.schema]
      degrades: [error.detail, error.garbled, error.shape, error.status-200, shape.field usage.completion_tokens, shape.field
          usage.prompt_tokens, usage.implausible, usage.missing, usage.zero]
      spares: [choice.index, error.detail error.type, finish.calls-absent finish reason (after text), http.redirect status
          (keeping the method), 'shape.field choices[].finish_reason', 'shape.field choices[].index', 'shape.field choices[].logprobs',
        'shape.field choices[].message.refusal', 'shape.field choices[].message.tool_calls[].type', shape.field id, shape.field
          usage.total_tokens, text.markup text (beside a call), 'tools.head tool_calls[].type']
  responses:
    headers: {accept-encoding: 'gzip, deflate', accept: application/json, user-agent: AsyncOpenAI/Python 3.77.0, x-stainless-lang: python,
      x-stainless-package-version: 3.77.0, x-stainless-os: Linux, x-stainless-arch: x64, x-stainless-runtime: CPython,
      x-stainless-runtime-version: 3.11.7, x-stainless-async: 'async:asyncio', x-stainless-retry-count: '0', x-stainless-read-timeout: '600'}
    request:
      model: model
      stream: true
      input:
      - {role: user, content: Be brief.}
      instructions: Be brief.
      tools:
      - type: function
        name: tool_1
        description: Never call this.
        parameters:
          type: object
          required: [p1]
          properties:
            p1: {type: string}
        strict: false
    after_call:
      input:
      - {role: user, content: Be brief.}
      - {type: reasoning, summary: '{reply}', encrypted_content: '{reply}', id: '{reply}', status: '{reply}'}
      - {type: function_call, call_id: call_1, name: tool_1, arguments: '{}', id: '{reply}', status: '{reply}'}
      - {type: function_call_output, call_id: call_1, output: '{result}'}
    traits: [no token limit, gzip accepted]
    streamed:
      breaks: [http.mode, responses.item, responses.item-id, responses.order, responses.output, responses.part, responses.status,
        shape.detail item.id, 'shape.detail response.output[].id', 'shape.detail response.output[].summary', 'shape.detail
          response.output[].summary[].text', shape.field content_index, shape.field delta, shape.field item, shape.field
          item.arguments, shape.field item.call_id, shape.field item.content, shape.field item.id, shape.field item.type,
        'shape.field output[].content[].type', 'shape.field output[].type', shape.field output_index (missing in response.content_part.added),
        shape.field output_index (missing in response.function_call_arguments.delta), shape.field output_index (missing
          in response.output_item.added), shape.field output_index (missing in response.output_text.delta), shape.field
          output_index (missing in response.output_text.done), shape.field output_index (text in response.content_part.added),
        shape.field output_index (text in response.function_call_arguments.delta), shape.field output_index (text in response.output_item.added),
        shape.field output_index (text in response.output_text.delta), shape.field output_index (text in response.output_text.done),
        shape.field part (missing in response.content_part.added), shape.field part (null in response.content_part.added),
        shape.field part (number in response.content_part.added), shape.field part.text (missing in response.content_part.added
          output_text), shape.field part.text (null in response.content_part.added output_text), shape.field part.text
          (number in response.content_part.added output_text), shape.field part.type (missing in response.content_part.added),
        shape.field part.type (null in response.content_part.added), shape.field part.type (number in response.content_part.added),
        shape.field response, shape.field response.id, shape.field response.id (in two ways), shape.field response.output
          (number in response.completed), shape.field response.output (number in response.created), shape.field response.output
          (number in response.in_progress), 'shape.field response.output[].arguments', 'shape.field response.output[].call_id',
        'shape.field response.output[].content', 'shape.field response.output[].content[].text', 'shape.field response.output[].content[].type',
        'shape.field response.output[].encrypted_content', 'shape.field response.output[].id (number in response.completed
          reasoning)', 'shape.field response.output[].name', 'shape.field response.output[].type', shape.field response.usage
          (number in response.completed), shape.field type, stream.dataless, stream.id, stream.unterminated, text.broken-character,
        text.empty, text.markup, tools.arguments, tools.as-text, tools.duplicate-id, tools.invented, tools.schema]
      degrades: [error.detail, error.garbled, error.in-stream type (text), error.shape, error.status-200, shape.field
          response.usage.input_tokens, shape.field response.usage.output_tokens, usage.implausible, usage.missing, usage.zero]
      spares: [error.detail error.type, error.in-stream, http.redirect status (keeping the method), responses.item output_index
          (done twice), responses.item output_index (skipped), responses.item-id item.id (reused), responses.item-id item_id,
        responses.order type (twice), responses.output response.output (only reasoning), 'responses.output response.output[].call_id',
        responses.status response.status, shape.detail item.id (in two ways), shape.detail item.id (missing in response.output_item.added
          function_call), shape.detail item.id (null in response.output_item.added function_call), 'shape.detail response.output[].summary
          (missing in response.completed reasoning)', 'shape.detail response.output[].summary[].text (missing in response.completed
          reasoning summary_text)', shape.field content_index (missing in response.content_part.added), shape.field content_index
          (missing in response.content_part.done), shape.field content_index (text in response.content_part.added), shape.field
          content_index (text in response.content_part.done), shape.field delta (missing in response.reasoning_summary_text.delta),
        shape.field delta (null in response.reasoning_summary_text.delta), shape.field delta (number in response.reasoning_summary_text.delta),
        shape.field item.arguments (missing in response.output_item.done function_call), shape.field item.arguments (null
          in response.output_item.done function_call), shape.field item.arguments (number in response.output_item.done
          function_call), shape.field item.call_id (in two ways), shape.field item.content (missing in response.output_item.done
          message), shape.field item.content (null in response.output_item.done message), shape.field item.content (number
          in response.output_item.done message), shape.field item.id (in two ways), shape.field item.id (throughout),
        shape.field response.id (missing in response.created), shape.field response.id (missing in response.in_progress),
        shape.field response.id (throughout), shape.field response.output (throughout), text.markup text (beside a call)]
    unstreamed:
      breaks: [http.mode, 'shape.detail output[].id (number in function_call)', 'shape.detail output[].summary', 'shape.detail
          output[].summary[].text', shape.field, 'shape.field output[].id (number in reasoning)', text.broken-character,
        text.empty, text.markup, tools.arguments, tools.as-text, tools.invented, tools.schema]
      degrades: [error.detail, error.garbled, error.shape, error.status-200, shape.field usage.input_tokens, shape.field
          usage.output_tokens, usage.implausible, usage.missing, usage.zero]
      spares: [error.detail error.type, http.redirect status (keeping the method), 'shape.detail output[].summary (missing
          in reasoning)', 'shape.detail output[].summary[].text (missing in reasoning summary_text)', shape.field id,
        'shape.field output[].content[].logprobs', 'shape.field output[].id', 'shape.field output[].role', 'shape.field
          output[].status', shape.field status, shape.field usage.total_tokens, text.markup text (beside a call)]
