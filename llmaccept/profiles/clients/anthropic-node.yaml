# Measured on the real client. Do not edit: "tox -e clients -- anthropic-node --write" writes it anew.
name: Anthropic Node
version: 1.25.0
apis:
  messages:
    key_header: authorization
    headers: {accept: application/json, user-agent: Anthropic/JS 1.25.0, x-stainless-retry-count: '0', x-stainless-timeout: '600',
      x-stainless-lang: js, x-stainless-package-version: 1.25.0, x-stainless-os: Linux, x-stainless-arch: x64, x-stainless-runtime: node,
      x-stainless-runtime-version: v26.10.0, anthropic-version: '2026-10-21', x-stainless-helper: BetaToolRunner, x-stainless-helper-method: stream,
      accept-language: '*', sec-fetch-mode: cors, accept-encoding: 'gzip, deflate'}
    request:
      model: model
      max_tokens: 1024
      system: Be brief.
      tools:
      - name: tool_1
        description: Never call this.
        input_schema:
          type: object
          required: [p1]
          properties:
            p1: {type: string}
        type: custom
      messages:
      - {role: user, content: Be brief.}
      stream: true
    after_call:
      messages:
      - {role: user, content: Be brief.}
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
    traits: [an SDK's headers, gzip accepted]
    streamed:
      breaks: [finish.calls-absent, finish.missing, finish.unfamiliar, finish.unknown, http.mode, messages.block, messages.delta-type,
        messages.event-name, messages.order, messages.signature, messages.stop-reason, shape.detail delta.stop_details,
        shape.field, shape.field content_block.text (number in content_block_start text), shape.field index (missing in
          content_block_delta), shape.field index (null in content_block_delta), shape.field index (text in content_block_delta),
        stream.unterminated, text.broken-character, text.empty, text.markup, text.repeated, tools.as-text, tools.invented,
        tools.schema]
      degrades: [error.garbled, error.in-stream, error.status-200, shape.field usage (number in message_delta), shape.field
          usage.input_tokens, shape.field usage.output_tokens, usage.implausible, usage.zero]
      spares: [finish.calls-absent finish reason (after text), http.redirect status (keeping the method), messages.block
          (the last), messages.block index (a delta after its stop), messages.block index (never started), messages.block
          index (stopped twice), messages.delta-type delta.type (in thinking), messages.event-name event (wrong), messages.signature
          delta, messages.stop-reason stop_sequence, shape.field content_block.input, shape.field content_block.signature,
        shape.field content_block.text, shape.field content_block.thinking, shape.field delta.stop_sequence, shape.field
          delta.thinking, shape.field index, shape.field message.id, shape.field message.stop_reason, shape.field message.stop_sequence,
        shape.field message.usage.cache_creation_input_tokens, shape.field message.usage.cache_read_input_tokens, shape.field
          message.usage.input_tokens, shape.field message.usage.output_tokens, shape.field usage.cache_creation_input_tokens,
        shape.field usage.cache_read_input_tokens, 'text.empty content[]', text.markup text (beside a call)]
    unstreamed:
      breaks: [finish.calls-absent, finish.missing, finish.unfamiliar, finish.unknown, http.content-type, http.mode, messages.signature,
        messages.stop-reason, shape.detail stop_details, shape.field, text.broken-character, text.empty, text.markup,
        tools.as-text, tools.invented, tools.schema]
      degrades: [error.garbled, error.status-200, shape.field usage, shape.field usage.input_tokens, shape.field usage.output_tokens,
        usage.implausible, usage.zero]
      spares: [finish.calls-absent finish reason (after text), http.redirect status (keeping the method), messages.stop-reason
          stop_sequence, 'shape.field content[].thinking (missing in thinking)', shape.field id, shape.field stop_sequence,
        shape.field usage.cache_creation_input_tokens, shape.field usage.cache_read_input_tokens, 'text.empty content[]',
        text.markup text (beside a call)]
