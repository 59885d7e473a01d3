# Measured on the real client. Do not edit: "tox -e clients -- openai-node --write" writes it anew.
name: OpenAI Node
version: 7.83.0
apis:
  chat:
    headers: {accept: application/json, user-agent: OpenAI/JS 7.83.0, x-stainless-retry-count: '0', x-stainless-lang: js,
      x-stainless-package-version: 7.83.0, x-stainless-os: Linux, x-stainless-arch: x64, x-stainless-runtime: node, x-stainless-runtime-version: v26.10.0,
      x-stainless-helper-method: runTools, accept-language: '*', sec-fetch-mode: cors, accept-encoding: 'gzip, deflate'}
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
            type: object
            required: [p1]
            properties:
              p1: {type: string}
      stream_options: {include_usage: true}
      tool_choice: auto
      stream: true
    after_call:
      messages:
      - {role: system, content: Be brief.}
      - {role: user, content: Be brief.}
      - role: assistant
        content: ''
        tool_calls:
        - id: call_1
          type: function
          function: {name: tool_1, arguments: '{}'}
      - {role: tool, content: '{result}', tool_call_id: call_1}
    traits: [no token limit, gzip accepted, empty text beside a call, the tool choice left to the model]
    streamed:
      breaks: [chat.role, choice.count, finish.calls-absent, finish.missing, http.mode, shape.field, stream.dataless data,
        text.broken-character, text.empty, text.markup, text.repeated, tools.arguments, tools.as-text, tools.head, 'tools.head
          tool_calls[].id (after tools.index)', tools.invented, tools.schema, usage.missing usage (after http.broken),
        usage.missing usage (after stream.cut), usage.missing usage (after stream.payload)]
      degrades: [error.garbled, error.status-200, shape.field id, shape.field usage, shape.field usage.completion_tokens,
        shape.field usage.prompt_tokens, stream.after-end, usage.falls, usage.implausible, usage.missing, usage.zero]
      spares: [error.in-stream, finish.calls-absent finish reason (after text), http.broken, http.redirect status (keeping
          the method), 'shape.field choices[].delta.reasoning_content', 'shape.field choices[].finish_reason', 'shape.field
          choices[].logprobs', shape.field id (number in the usage chunk), shape.field id (number), shape.field object,
        shape.field usage.total_tokens, text.markup text (beside a call), 'tools.head tool_calls[].id']
    unstreamed:
      breaks: [chat.role, choice.count, finish.calls-absent, http.content-type, http.mode, 'shape.detail choices[].message.content',
        shape.field, text.broken-character, text.empty, text.markup, tools.arguments, tools.as-text, tools.head, tools.invented,
        tools.schema]
      degrades: [error.garbled, error.status-200, shape.field usage, shape.field usage.completion_tokens, shape.field
          usage.prompt_tokens, usage.implausible, usage.missing, usage.zero]
      spares: [choice.index, finish.calls-absent finish reason (after text), http.redirect status (keeping the method),
        'shape.field choices[].finish_reason', 'shape.field choices[].index', 'shape.field choices[].logprobs', 'shape.field
          choices[].message.reasoning_content', 'shape.field choices[].message.refusal', shape.field id, shape.field usage.total_tokens,
        text.markup text (beside a call), 'tools.head tool_calls[].id']
  responses:
    headers: {accept: application/json, user-agent: OpenAI/JS 7.83.0, x-stainless-retry-count: '0', x-stainless-lang: js,
      x-stainless-package-version: 7.83.0, x-stainless-os: Linux, x-stainless-arch: x64, x-stainless-runtime: node, x-stainless-runtime-version: v26.10.0,
      x-stainless-helper-method: stream, accept-language: '*', sec-fetch-mode: cors, accept-encoding: 'gzip, deflate'}
    request:
      model: model
      instructions: Be brief.
      input:
      - {role: user, content: Be brief.}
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
      stream: true
    after_call:
      input:
      - {role: user, content: Be brief.}
      - {type: reasoning, summary: '{reply}', encrypted_content: '{reply}', id: '{reply}', status: '{reply}'}
      - {type: function_call, call_id: call_1, name: tool_1, arguments: '{}', id: '{reply}', status: '{reply}', parsed_arguments: null}
      - {type: function_call_output, call_id: call_1, output: '{result}'}
    traits: [no token limit, gzip accepted, the additions of a stream helper on a call]
    streamed:
      breaks: [http.mode, responses.event-missing reasoning_summary_part.added, responses.item, responses.item-id, responses.order,
        responses.output, responses.part, responses.unclosed (a late event), shape.detail item.id, shape.detail item.summary,
        'shape.detail response.output[].id', 'shape.detail response.output[].summary', 'shape.detail response.output[].summary[].text',
        shape.detail summary_index, shape.field, shape.field part.text (missing in response.content_part.added output_text),
        shape.field part.text (null in response.content_part.added output_text), shape.field part.type (missing in response.content_part.added),
        shape.field part.type (null in response.content_part.added), shape.field part.type (number in response.content_part.added),
        shape.field response.id (in two ways), shape.field response.output (number in response.completed), shape.field
          response.output (number in response.created), shape.field response.output (number in response.in_progress),
        shape.unknown-event, stream.dataless data, stream.id, text.broken-character, text.empty, text.markup, tools.arguments,
        tools.as-text, tools.duplicate-id, tools.invented, tools.schema]
      degrades: [error.garbled, error.status-200, shape.field response.usage (number in response.completed), shape.field
          response.usage.input_tokens, shape.field response.usage.output_tokens, stream.cut (between items), usage.implausible,
        usage.missing, usage.zero]
      spares: [error.in-stream, http.redirect status (keeping the method), responses.item output_index (done twice), responses.item
          output_index (skipped), responses.order type (twice), responses.output response.output (only reasoning), 'responses.output
          response.output[].call_id', shape.detail item.summary (missing in response.output_item.done reasoning), shape.detail
          item.summary (null in response.output_item.done reasoning), shape.detail item.summary (number in response.output_item.done
          reasoning), 'shape.detail response.output[].summary (missing in response.completed reasoning)', 'shape.detail
          response.output[].summary[].text (missing in response.completed reasoning summary_text)', shape.field arguments,
        shape.field delta, shape.field item.arguments, 'shape.field item.content[].logprobs', 'shape.field item.content[].text',
        'shape.field item.content[].type', shape.field item.encrypted_content, shape.field item.name, shape.field item.role,
        shape.field item.status, shape.field logprobs, shape.field part (missing in response.reasoning_summary_part.done),
        shape.field part (null in response.reasoning_summary_part.done), shape.field part (number in response.content_part.done),
        shape.field part (number in response.reasoning_summary_part.done), shape.field part.logprobs, shape.field part.text,
        shape.field part.type, shape.field response.id (missing in response.created), shape.field response.id (missing
          in response.in_progress), shape.field response.id (throughout), shape.field response.output, shape.field response.output
          (throughout), 'shape.field response.output[].content[].logprobs', 'shape.field response.output[].role', 'shape.field
          response.output[].status', shape.field response.status, shape.field response.usage, shape.field response.usage.total_tokens,
        shape.field text, text.markup text (beside a call)]
    unstreamed:
      breaks: [http.content-type, http.mode, shape.detail object, 'shape.detail output[].id (number in function_call)',
        'shape.detail output[].summary', 'shape.detail output[].summary[].text', shape.field, 'shape.field output[].id
          (number in reasoning)', text.broken-character, text.empty, text.markup, tools.arguments, tools.as-text, tools.invented,
        tools.schema]
      degrades: [error.garbled, error.status-200, shape.field usage, shape.field usage.input_tokens, shape.field usage.output_tokens,
        usage.implausible, usage.missing, usage.zero]
      spares: [http.redirect status (keeping the method), 'shape.detail output[].summary (missing in reasoning)', 'shape.detail
          output[].summary[].text (missing in reasoning summary_text)', shape.field id, 'shape.field output[].content[].logprobs',
        'shape.field output[].id', 'shape.field output[].role', 'shape.field output[].status', shape.field status, shape.field
          usage.total_tokens, text.markup text (beside a call)]
