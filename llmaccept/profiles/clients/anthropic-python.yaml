# Measured on the real client. Do not edit: "tox -e clients -- anthropic-python --write" writes it anew.
name: Anthropic Python
version: 2.25.0
apis:
  messages:
    key_header: authorization
    headers: {accept-encoding: 'gzip, deflate', x-stainless-timeout: NOT_GIVEN, x-stainless-retry-count: '0', x-stainless-read-timeout: '600',
      accept: application/json, user-agent: AsyncAnthropic/Python 2.25.0, x-stainless-lang: python, x-stainless-package-version: 2.25.0,
      x-stainless-os: Linux, x-stainless-arch: x64, x-stainless-runtime: CPython, x-stainless-runtime-version: 3.11.7,
      x-stainless-async: 'async:asyncio', anthropic-version: '2026-10-21', x-stainless-helper-method: stream, x-stainless-stream-helper: beta.messages,
      x-stainless-helper: BetaToolRunner}
    request:
      max_tokens: 1024
      messages:
      - {role: user, content: Be brief.}
      model: model
      stream: true
      system: Be brief.
      tools:
      - name: tool_1
        description: Never call this.
        input_schema:
          additionalProperties: false
          required: [p1]
          type: object
          properties:
            p1: {title: Text., type: string}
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
    traits: [gzip accepted]
    streamed:
      breaks: [finish.calls-absent, finish.missing, finish.unfamiliar, finish.unknown, http.bom, http.mode, messages.block,
        messages.delta-type, messages.event-name, messages.order type (no start), messages.signature, messages.stop-reason,
        shape.field, stream.unterminated (after http.broken), stream.unterminated (after stream.cut), text.broken-character,
        text.empty, text.markup, text.repeated, tools.as-text, tools.invented, tools.schema]
      degrades: [error.garbled, error.status-200, shape.field usage.input_tokens, shape.field usage.output_tokens, usage.implausible,
        usage.zero]
      spares: [finish.calls-absent finish reason (after text), http.redirect status (keeping the method), messages.block
          (the last), messages.block index (a delta after its stop), messages.block index (never started), messages.block
          index (stopped twice), messages.delta-type delta.type (in thinking), messages.event-name event (wrong), messages.signature
          delta, messages.stop-reason stop_sequence, shape.field content_block.input, shape.field content_block.signature,
        shape.field delta.stop_sequence, shape.field index (missing in content_block_start), shape.field index (null in
          content_block_start), shape.field index (text in content_block_start), shape.field message.id, shape.field message.stop_reason,
        shape.field message.stop_sequence, shape.field message.usage.cache_creation_input_tokens, shape.field message.usage.cache_read_input_tokens,
        shape.field message.usage.input_tokens, shape.field message.usage.output_tokens, shape.field usage.cache_creation_input_tokens,
        shape.field usage.cache_read_input_tokens, 'text.empty content[]', text.markup text (beside a call)]
    unstreamed:
      breaks: [finish.calls-absent, finish.missing, finish.unfamiliar, finish.unknown, http.mode, messages.signature,
        messages.stop-reason, shape.field, shape.field usage (number), shape.field usage.input_tokens (text), shape.field
          usage.output_tokens (text), text.broken-character, text.empty, text.markup, tools.as-text, tools.invented, tools.schema]
      degrades: [error.garbled, error.status-200, shape.field usage, shape.field usage.input_tokens, shape.field usage.output_tokens,
        usage.implausible, usage.zero]
      spares: [finish.calls-absent finish reason (after text), http.redirect status (keeping the method), messages.stop-reason
          stop_sequence, 'shape.field content[].thinking (missing in thinking)', shape.field id, shape.field stop_sequence,
        shape.field usage.cache_creation_input_tokens, shape.field usage.cache_read_input_tokens, 'text.empty content[]',
        text.markup text (beside a call)]
