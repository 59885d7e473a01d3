# Measured on the real client. Do not edit: "tox -e clients -- claude-code --write" writes it anew.
name: Claude Code
version: 2.1.358
agent: true
apis:
  messages:
    modes: [streamed]
    opening_tokens: 12000
    opening_tools: 12
    query: {beta: 'true'}
    headers: {accept: application/json, user-agent: 'claude-cli/2.1.358 (external, sdk-cli)', x-claude-code-session-id: 10000000-0000-0000-0000-000000000001,
      x-stainless-arch: x64, x-stainless-lang: js, x-stainless-os: Linux, x-stainless-package-version: 0.128.0, x-stainless-retry-count: '0',
      x-stainless-runtime: node, x-stainless-runtime-version: v26.12.1, x-stainless-timeout: '600', anthropic-beta: 'claude-code-20250219,interleaved-thinking-2025-05-14,context-management-2025-06-27,mid-conversation-tool-changes-2026-07-01,thinking-token-count-2026-05-13,advanced-tool-use-2025-11-20,effort-2025-11-24',
      anthropic-dangerous-direct-browser-access: 'true', x-app: cli, accept-encoding: 'gzip, deflate, br, zstd'}
    request:
      model: model
      messages:
      - role: user
        content:
        - {type: text, text: Be brief.}
        - {type: text, text: Be brief.}
      - role: system
        content:
        - type: text
          text: Be brief.
          cache_control: {type: ephemeral}
      system:
      - {type: text, text: Be brief.}
      - type: text
        text: Be brief.
        cache_control: {type: ephemeral}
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
          additionalProperties: false
          properties:
            p1: {description: Text., type: string}
            p2:
              description: Text.
              type: string
              enum: [Text.]
            p3: {description: Text., type: boolean}
            p4: {description: Text., type: number}
            p5: {description: Text., default: false, type: boolean}
            p6: {description: Text., type: string, maxLength: 256}
            p7: {description: Text., type: integer, minimum: 0, maximum: 9007199254740991}
            p8: {description: Text., type: integer, exclusiveMinimum: 0, maximum: 9007199254740991}
            p9:
              description: Text.
              maxItems: 32
              type: array
              items:
                type: object
                required: [p1]
                additionalProperties: false
                properties:
                  p1: {description: Text., type: string}
            p10: {description: Text., default: 5, type: number}
            p11: {description: Text., type: string, maxLength: 524288}
            p12: {description: Text., type: string, pattern: '^wf_[a-z0-9-]{6,}$'}
      - name: tool_2
        description: Never call this.
        input_schema:
          type: object
          properties: {}
        defer_loading: true
      metadata: {user_id: '{"device_id":"1000000000000000000000000000000000000000000000000000000000000002","account_uuid":"","session_id":"10000000-0000-0000-0000-000000000001","cc_entrypoint":"sdk-cli"}'}
      max_tokens: 32000
      thinking: {type: adaptive, display: omitted}
      context_management:
        edits:
        - {type: clear_thinking_20251015, keep: all}
      output_config: {effort: high}
      stream: true
    after_call:
      messages:
      - role: user
        content:
        - {type: text, text: Be brief.}
        - {type: text, text: Be brief.}
      - {role: system, content: Be brief.}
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
        - type: tool_result
          tool_use_id: call_1
          content: '{result}'
          cache_control: {type: ephemeral}
    traits: ['a limit of 32,000 tokens', a long user id in JSON, adaptive thinking, thinking that is not shown, an effort,
      context management, gzip accepted, brotli and zstd accepted, the beta query, a beta flag, Claude Code's beta flags,
      Claude Code's headers, a question in several parts, a system prompt in several parts, a system turn in mid-conversation,
      a system turn at the end, a deferred tool, described parameters, a schema that names its dialect, a large bound
        on a length]
    does_without: [thinking that is not shown, context management, Claude Code's beta flags, a system turn in mid-conversation,
      a system turn at the end, a deferred tool]
    streamed:
      breaks: [finish.calls-absent, finish.missing stop_reason (after http.broken), http.mode, messages.block, messages.delta-type,
        shape.detail content_block, shape.detail delta.stop_details, shape.detail message.usage.cache_creation.ephemeral_1h_input_tokens,
        shape.detail message.usage.cache_creation.ephemeral_5m_input_tokens, shape.field content_block.id, shape.field
          content_block.name, shape.field delta, shape.field delta.partial_json, shape.field delta.text, shape.field message.usage.cache_creation_input_tokens,
        shape.field message.usage.cache_read_input_tokens, shape.field usage.cache_creation_input_tokens, shape.field
          usage.cache_read_input_tokens, shape.field usage.input_tokens, shape.field usage.output_tokens (text in message_delta),
        stream.cut (after http.broken), stream.cut (within an event), text.broken-character, text.empty, text.markup,
        text.repeated, tools.arguments, tools.as-text, tools.duplicate-id, tools.invented, tools.schema]
      degrades: [error.garbled, error.in-stream, error.status-200, finish.missing stop_reason (after stream.cut), finish.missing
          stop_reason (after stream.payload), finish.missing stop_reason (no event), messages.block index (never started),
        messages.block index (started twice), messages.event-name, messages.order type (no start), shape.field content_block,
        shape.field content_block.type, shape.field delta (in two ways), shape.field delta (missing in content_block_delta),
        shape.field delta (null in content_block_delta), shape.field delta (number in content_block_delta), shape.field
          delta.signature, shape.field delta.type, shape.field index, shape.field message, shape.field type, shape.field
          usage, shape.field usage.output_tokens, shape.unknown-event, stream.after-end, stream.cut, stream.payload (no
          blank lines), usage.implausible, usage.zero]
      spares: [http.broken, http.redirect status (keeping the method), messages.block index (in two ways), messages.block
          index (reused), messages.block index (skipped), messages.event-name event (wrong), shape.detail content_block
          (tool_use), shape.field index (throughout), shape.unknown-event type, 'text.empty content[]', text.markup text
          (beside a call)]
