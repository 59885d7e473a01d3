# Measured on the real client. Do not edit: "tox -e clients -- vercel-ai-compatible --write" writes it anew.
name: Vercel AI Compatible
version: 3.0.103
apis:
  chat:
    headers: {user-agent: ai-sdk-openai-compatible/3.0.103 ai-sdk-provider-utils/5.0.91 node.js/26, accept: '*/*', accept-language: '*',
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
        reasoning_content: '{reply}'
        tool_calls:
        - id: call_1
          type: function
          function: {name: tool_1, arguments: '{}'}
      - {role: tool, content: '{result}', tool_call_id: call_1}
    traits: [no token limit, gzip accepted, the tool choice left to the model, a schema that names its dialect]
    streamed:
      breaks: [chat.role role (wrong), choice.count, finish.calls-absent, finish.missing, finish.unknown, http.mode, shape.detail
          created (text in the usage chunk), shape.detail created (text), shape.detail model (number in the usage chunk),
        shape.detail model (number), shape.detail usage.completion_tokens_details, shape.detail usage.completion_tokens_details.reasoning_tokens,
        shape.detail usage.prompt_tokens_details, shape.detail usage.prompt_tokens_details.cached_tokens, shape.field,
        shape.field id (number in the usage chunk), shape.field id (number), shape.field usage.completion_tokens (text
          in the usage chunk), shape.field usage.prompt_tokens (text in the usage chunk), shape.field usage.total_tokens
          (text in the usage chunk), stream.dataless data, text.broken-character, text.empty, text.markup, text.repeated,
        tools.arguments, tools.as-text, 'tools.head tool_calls[].function.name', tools.invented, tools.schema, usage.missing
          usage (after http.broken), usage.missing usage (after stream.cut), usage.missing usage (after stream.payload)]
      degrades: [error.detail, error.garbled, error.shape, error.status-200, shape.field usage.completion_tokens, shape.field
          usage.prompt_tokens, stream.unterminated, usage.falls, usage.implausible, usage.missing, usage.zero]
      spares: [choice.index, error.detail error.type, error.in-stream, finish.calls-absent finish reason (after text),
        http.redirect status (keeping the method), 'shape.field choices[].delta.tool_calls[].type', 'shape.field choices[].index',
        'shape.field choices[].logprobs', shape.field id, shape.field object, shape.field usage.total_tokens, text.markup
          text (beside a call), tools.arguments arguments (after tools.index), tools.index]
    unstreamed:
      breaks: [chat.role role (wrong), choice.count, finish.calls-absent, finish.missing, finish.unknown, http.mode, 'shape.detail
          choices[].message.content', shape.detail created (text), shape.detail model (number), shape.detail usage.completion_tokens_details,
        shape.detail usage.completion_tokens_details.reasoning_tokens, shape.detail usage.prompt_tokens_details, shape.detail
          usage.prompt_tokens_details.cached_tokens, shape.field, shape.field id (number), shape.field usage.completion_tokens
          (text), shape.field usage.prompt_tokens (text), shape.field usage.total_tokens (text), text.broken-character,
        text.empty, text.markup, tools.arguments, tools.as-text, 'tools.head tool_calls[].function.name', tools.invented,
        tools.schema]
      degrades: [error.detail, error.garbled, error.shape, error.status-200, shape.field usage.completion_tokens, shape.field
          usage.prompt_tokens, usage.implausible, usage.missing, usage.zero]
      spares: [choice.index, error.detail error.type, finish.calls-absent finish reason (after text), http.redirect status
          (keeping the method), 'shape.field choices[].index', 'shape.field choices[].logprobs', 'shape.field choices[].message.refusal',
        'shape.field choices[].message.tool_calls[].type', shape.field id, shape.field usage.total_tokens, text.markup
          text (beside a call)]
