# Measured on the real client. Do not edit: "tox -e clients -- langchain --write" writes it anew.
name: LangChain
version: 1.8.11
apis:
  chat:
    headers: {accept-encoding: 'gzip, deflate', accept: application/json, user-agent: AsyncOpenAI/Python 3.77.0, x-stainless-lang: python,
      x-stainless-package-version: 3.77.0, x-stainless-os: Linux, x-stainless-arch: x64, x-stainless-runtime: CPython,
      x-stainless-runtime-version: 3.11.7, x-stainless-async: 'async:asyncio', x-stainless-retry-count: '0'}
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
            type: object
            properties:
              p1: {type: string}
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
        tools.arguments arguments (after stream.cut), tools.arguments arguments (after stream.payload), tools.arguments
          arguments (empty), tools.as-text, tools.fragment-repeated, tools.head, tools.head-repeated, 'tools.head-repeated
          tool_calls[].id (changed)', tools.invented, tools.schema, usage.missing usage (after http.broken), usage.missing
          usage (after stream.cut), usage.missing usage (after stream.payload)]
      degrades: [error.detail, error.garbled, error.in-stream, error.shape, error.status-200, shape.field usage.completion_tokens,
        shape.field usage.prompt_tokens, stream.after-end, stream.unterminated, usage.falls, usage.implausible, usage.missing,
        usage.placement, usage.zero]
      spares: [choice.index, error.detail error.type, finish.calls-absent finish reason (after text), http.broken, http.redirect
          status (keeping the method), shape.field choices (missing in the usage chunk), shape.field choices (null in
          the usage chunk), 'shape.field choices[].delta.reasoning_content', 'shape.field choices[].delta.role', 'shape.field
          choices[].delta.tool_calls[].type', 'shape.field choices[].finish_reason', 'shape.field choices[].index', 'shape.field
          choices[].logprobs', shape.field id, shape.field object, shape.field usage.total_tokens, text.markup text (beside
          a call), 'tools.head tool_calls[].id (after tools.index)', 'tools.head tool_calls[].type', 'tools.head-repeated
          tool_calls[].id', 'tools.index tool_calls[].index (skipped)', usage.placement choices]
    unstreamed:
      breaks: [chat.role, choice.count, finish.calls-absent, http.mode, 'shape.detail choices[].message.content', shape.detail
          usage.completion_tokens_details, shape.detail usage.prompt_tokens_details, shape.field, text.broken-character,
        text.empty, text.markup, tools.arguments, tools.as-text, tools.head, tools.invented, tools.schema]
      degrades: [error.detail, error.garbled, error.shape, shape.field usage.completion_tokens, shape.field usage.prompt_tokens,
        usage.implausible, usage.missing, usage.zero]
      spares: [choice.index, error.detail error.type, error.status-200, finish.calls-absent finish reason (after text),
        http.redirect status (keeping the method), 'shape.field choices[].finish_reason', 'shape.field choices[].index',
        'shape.field choices[].logprobs', 'shape.field choices[].message.reasoning_content', 'shape.field choices[].message.refusal',
        'shape.field choices[].message.tool_calls[].type', shape.field id, shape.field usage.total_tokens, text.markup
          text (beside a call), 'tools.head tool_calls[].type']
  responses:
    headers: {accept-encoding: 'gzip, deflate', accept: application/json, user-agent: AsyncOpenAI/Python 3.77.0, x-stainless-lang: python,
      x-stainless-package-version: 3.77.0, x-stainless-os: Linux, x-stainless-arch: x64, x-stainless-runtime: CPython,
      x-stainless-runtime-version: 3.11.7, x-stainless-async: 'async:asyncio', x-stainless-retry-count: '0'}
    request:
      model: model
      stream: true
      input:
      - {role: system, content: Be brief., type: message}
      - {role: user, content: Be brief., type: message}
      tools:
      - type: function
        name: tool_1
        description: Never call this.
        parameters:
          required: [p1]
          type: object
          properties:
            p1: {type: string}
        strict: false
    after_call:
      input:
      - {role: system, content: Be brief., type: message}
      - {role: user, content: Be brief., type: message}
      - {type: reasoning, summary: '{reply}', encrypted_content: '{reply}', id: '{reply}', status: '{reply}'}
      - {type: function_call, call_id: call_1, name: tool_1, arguments: '{}', id: '{reply}'}
      - {type: function_call_output, call_id: call_1, output: '{result}'}
    traits: [no token limit, gzip accepted]
    streamed:
      breaks: [http.mode, responses.deltas arguments, responses.deltas text, responses.item, responses.item-id item.id
          (reused), responses.unclosed (a late event), shape.detail item.id (number in response.output_item.added function_call),
        shape.detail item.summary (number in response.output_item.added reasoning), shape.detail response.error (number
          in response.completed), shape.detail response.usage.input_tokens_details (number in response.completed), shape.detail
          response.usage.output_tokens_details (number in response.completed), shape.field arguments (number in response.function_call_arguments.done),
        shape.field delta, shape.field item, shape.field item.arguments (number in response.output_item.added function_call),
        shape.field item.arguments (number in response.output_item.done function_call), shape.field item.call_id, shape.field
          item.encrypted_content, shape.field item.id (number in response.output_item.added reasoning), shape.field item.id
          (number in response.output_item.done reasoning), shape.field item.name, shape.field item.type, shape.field item_id
          (number in response.reasoning_summary_part.added), 'shape.field output[].type', shape.field output_index (text
          in response.output_item.added), shape.field output_index (throughout), shape.field response, shape.field response.output
          (missing in response.completed), shape.field response.output (null in response.completed), shape.field response.output
          (number in response.completed), 'shape.field response.output[].arguments', 'shape.field response.output[].call_id
          (number in response.completed function_call)', 'shape.field response.output[].content', 'shape.field response.output[].content[].text
          (number in response.completed message output_text)', 'shape.field response.output[].name', shape.field response.usage
          (number in response.completed), shape.field type, stream.dataless, text.broken-character, text.empty, text.markup,
        tools.arguments arguments (after stream.cut), tools.arguments arguments (after stream.payload), tools.as-text,
        tools.invented, tools.schema]
      degrades: [error.detail, error.garbled, error.in-stream type (text), error.shape, error.status-200, shape.field
          response.usage.input_tokens, shape.field response.usage.output_tokens, stream.after-end, stream.cut (between
          items), stream.unterminated, usage.implausible, usage.missing, usage.zero]
      spares: [error.detail error.type, error.in-stream, http.redirect status (keeping the method), responses.deltas arguments
          (less arguments at the end), responses.deltas text (less text at the end), responses.item output_index (another
          item's), responses.item output_index (skipped), shape.field delta (missing in response.reasoning_summary_text.delta),
        shape.field delta (null in response.reasoning_summary_text.delta), shape.field item.call_id (empty in response.output_item.done
          function_call), shape.field item.call_id (missing in response.output_item.done function_call), shape.field item.call_id
          (null in response.output_item.done function_call), shape.field item.call_id (number in response.output_item.done
          function_call), shape.field item.encrypted_content (number in response.output_item.added reasoning), shape.field
          item.name (empty in response.output_item.done function_call), shape.field item.name (missing in response.output_item.done
          function_call), shape.field item.name (null in response.output_item.done function_call), shape.field item.name
          (number in response.output_item.done function_call), shape.field item.type (missing in response.output_item.done),
        shape.field item.type (null in response.output_item.done), shape.field item.type (number in response.output_item.done),
        'shape.field response.output[].name (empty in response.completed function_call)', text.markup text (beside a call)]
    unstreamed:
      breaks: [http.mode, shape.detail error, 'shape.detail output[].id (number in function_call)', 'shape.detail output[].summary
          (number in reasoning)', 'shape.detail output[].summary[].text (number in reasoning summary_text)', shape.detail
          usage.input_tokens_details (number), shape.detail usage.output_tokens_details (number), shape.field, 'shape.field
          output[].id (number in reasoning)', text.broken-character, text.empty, text.markup, tools.arguments, tools.as-text,
        tools.invented, tools.schema]
      degrades: [error.detail, error.garbled, error.shape, shape.field usage.input_tokens, shape.field usage.output_tokens,
        usage.implausible, usage.missing, usage.zero]
      spares: [error.detail error.type, error.status-200, http.redirect status (keeping the method), shape.detail error
          (missing), shape.field id, 'shape.field output[].content[].logprobs', 'shape.field output[].id', 'shape.field
          output[].role', 'shape.field output[].status', shape.field status, shape.field usage.total_tokens, text.markup
          text (beside a call)]
