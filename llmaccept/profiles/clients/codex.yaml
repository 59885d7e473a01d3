# Measured on the real client. Do not edit: "tox -e clients -- codex --write" writes it anew.
name: Codex
version: 0.177.4
agent: true
apis:
  responses:
    modes: [streamed]
    opening_tokens: 9000
    opening_tools: 13
    headers: {x-codex-beta-features: remote_compaction_v2, x-codex-window-id: '10000000-0000-0000-0000-000000000001:0',
      x-codex-turn-metadata: '{"installation_id":"10000000-0000-0000-0000-000000000002","session_id":"10000000-0000-0000-0000-000000000001","thread_id":"10000000-0000-0000-0000-000000000001","agent_name":"/root","turn_id":"10000000-0000-0000-0000-000000000003","window_id":"10000000-0000-0000-0000-000000000001:0","window_number":0,"context_window_id":"10000000-0000-0000-0000-000000000004","request_kind":"turn","history_initialization":"new","root_turn_id":"10000000-0000-0000-0000-000000000003","thread_source":"user","turn_trigger":"exec","sandbox":"seccomp","sandbox_mode":"read-only","auto_review_enabled":false,"node_repl_auto_review_required":false,"node_repl_disabled":false,"turn_started_at_unix_ms":1000000000005,"analytics_enabled":false,"model":"model"}',
      x-client-request-id: 10000000-0000-0000-0000-000000000001, session-id: 10000000-0000-0000-0000-000000000001, thread-id: 10000000-0000-0000-0000-000000000001,
      accept: text/event-stream, originator: codex_exec, user-agent: codex_exec/0.177.4 (Debian 12.0.0; x86_64) unknown
        (codex_exec; 0.177.4), accept-encoding: 'zstd,gzip'}
    request:
      model: model
      stream: true
      input:
      - role: developer
        content:
        - {type: input_text, text: Be brief.}
        type: message
        id: msg_10000000-0000-0000-0000-000000000006
      - role: developer
        content:
        - {type: input_text, text: Be brief.}
        - {type: input_text, text: Be brief.}
        type: message
        id: msg_10000000-0000-0000-0000-000000000007
      - role: user
        content:
        - {type: input_text, text: Be brief.}
        type: message
        id: msg_10000000-0000-0000-0000-000000000008
      - role: user
        content:
        - {type: input_text, text: Be brief.}
        type: message
        id: msg_10000000-0000-0000-0000-000000000009
      tools:
      - type: function
        name: tool_1
        description: Never call this.
        parameters:
          type: object
          required: [p1]
          additionalProperties: false
          properties:
            p1: {type: string, description: Text.}
            p2: {type: boolean, description: Text.}
            p3: {type: number, description: Text.}
            p4:
              type: array
              description: Text.
              items: {type: string}
            p5:
              type: string
              description: Text.
              enum: [Text.]
        strict: false
      - type: namespace
        name: tool_3
        description: Never call this.
        tools:
        - type: function
          name: tool_2
          description: Never call this.
          parameters:
            type: object
            required: [p1]
            additionalProperties: false
            properties:
              p1:
                type: array
                description: Text.
                items:
                  type: object
                  required: [p1]
                  additionalProperties: false
                  properties:
                    p1: {type: string, description: Text.}
                    p2:
                      type: array
                      description: Text.
                      items:
                        type: object
                        required: [p1]
                        additionalProperties: false
                        properties:
                          p1: {type: string, description: Text.}
          strict: false
      - type: namespace
        name: tool_5
        description: Never call this.
        tools:
        - type: function
          name: tool_4
          description: Never call this.
          parameters:
            type: object
            required: [p1]
            additionalProperties: false
            properties:
              p1: {type: string, description: Text.}
              p2:
                type: array
                description: Text.
                items:
                  type: object
                  additionalProperties: false
                  properties:
                    p1: {type: string, description: Text.}
                    type: {type: string, description: Text.}
          strict: false
      - type: namespace
        name: tool_7
        description: Never call this.
        tools:
        - type: function
          name: tool_6
          description: Never call this.
          parameters:
            type: object
            required: [p1]
            additionalProperties: false
            properties:
              p1: {type: string, description: Text.}
              p2: {type: integer, description: Text.}
          strict: false
      - {type: web_search, external_web_access: false}
      tool_choice: auto
      parallel_tool_calls: true
      reasoning: {summary: auto}
      store: false
      include: [reasoning.encrypted_content]
      prompt_cache_key: 10000000-0000-0000-0000-000000000001
      client_metadata: {root_turn_id: 10000000-0000-0000-0000-000000000003, thread_id: 10000000-0000-0000-0000-000000000001,
        turn_id: 10000000-0000-0000-0000-000000000003, session_id: 10000000-0000-0000-0000-000000000001, x-codex-window-id: '10000000-0000-0000-0000-000000000001:0',
        x-codex-installation-id: 10000000-0000-0000-0000-000000000002, x-codex-turn-metadata: '{"installation_id":"10000000-0000-0000-0000-000000000002","session_id":"10000000-0000-0000-0000-000000000001","thread_id":"10000000-0000-0000-0000-000000000001","agent_name":"/root","turn_id":"10000000-0000-0000-0000-000000000003","window_id":"10000000-0000-0000-0000-000000000001:0","window_number":0,"context_window_id":"10000000-0000-0000-0000-000000000004","request_kind":"turn","history_initialization":"new","root_turn_id":"10000000-0000-0000-0000-000000000003","thread_source":"user","turn_trigger":"exec","sandbox":"seccomp","sandbox_mode":"read-only","auto_review_enabled":false,"node_repl_auto_review_required":false,"node_repl_disabled":false,"turn_started_at_unix_ms":1000000000005,"analytics_enabled":false,"model":"model"}'}
    after_call:
      input:
      - role: developer
        content:
        - {type: input_text, text: Be brief.}
        type: message
        id: msg_10000000-0000-0000-0000-000000000006
      - role: developer
        content:
        - {type: input_text, text: Be brief.}
        - {type: input_text, text: Be brief.}
        type: message
        id: msg_10000000-0000-0000-0000-000000000007
      - role: user
        content:
        - {type: input_text, text: Be brief.}
        type: message
        id: msg_10000000-0000-0000-0000-000000000008
      - role: user
        content:
        - {type: input_text, text: Be brief.}
        type: message
        id: msg_10000000-0000-0000-0000-000000000009
      - {type: reasoning, summary: '{reply}', encrypted_content: '{reply}', id: '{reply}', content: null}
      - {type: function_call, call_id: call_1, name: tool_1, arguments: '{}', status: '{reply}', id: '{reply}'}
      - {type: function_call_output, call_id: call_1, output: '{result}', id: fco_10000000-0000-0000-0000-000000000010}
    traits: [no token limit, a client's own metadata, storage switched off, a prompt cache key, encrypted reasoning, Codex's
        headers, two developer turns after its instructions, two user turns in a row, an id on a tool result, the tool
        choice left to the model, parallel calls allowed, a namespace of tools, the provider's web search, described parameters]
    streamed:
      breaks: [http.bom, http.mode, responses.deltas item, responses.item output_index (done twice), responses.item output_index
          (never done), responses.item-id item.type, responses.status, responses.unclosed, 'shape.detail item.content[].annotations
          (number in response.output_item.done message output_text)', shape.detail item.id (number in response.output_item.done
          function_call), shape.detail item.status (number in response.output_item.done function_call), shape.detail item.status
          (number in response.output_item.done message), shape.detail response.usage.input_tokens_details (number in response.completed),
        shape.detail response.usage.input_tokens_details.cache_write_tokens, shape.detail response.usage.input_tokens_details.cached_tokens,
        shape.detail response.usage.output_tokens_details (number in response.completed), shape.detail response.usage.output_tokens_details.reasoning_tokens,
        shape.field item, shape.field item.arguments, shape.field item.call_id, shape.field item.content, 'shape.field
          item.content[].logprobs', 'shape.field item.content[].text', 'shape.field item.content[].type', shape.field
          item.id (number in response.output_item.done message), shape.field item.name, shape.field item.role, shape.field
          item.type, 'shape.field output[].content[].type', 'shape.field output[].type', shape.field response (missing
          in response.completed), shape.field response (null in response.completed), shape.field response (number in response.completed),
        shape.field response.id (missing in response.completed), shape.field response.id (null in response.completed),
        shape.field response.id (number in response.completed), shape.field response.usage (number in response.completed),
        shape.field response.usage.input_tokens, shape.field response.usage.output_tokens, shape.field response.usage.total_tokens,
        shape.field type, stream.unterminated, text.broken-character, text.empty, text.markup, tools.arguments, tools.as-text,
        tools.invented, tools.schema]
      degrades: [error.garbled, error.in-stream, error.status-200, responses.event-missing response.failed, usage.implausible,
        usage.missing, usage.zero]
      spares: [http.broken, http.redirect status (keeping the method), responses.deltas item (less summary at the end),
        responses.status response.status, responses.unclosed (a late event), shape.field item (missing in response.output_item.added),
        shape.field item (null in response.output_item.added), shape.field item (number in response.output_item.added),
        shape.field item.arguments (missing in response.output_item.added function_call), shape.field item.arguments (null
          in response.output_item.added function_call), shape.field item.arguments (number in response.output_item.added
          function_call), shape.field item.call_id (empty in response.output_item.added function_call), shape.field item.call_id
          (missing in response.output_item.added function_call), shape.field item.call_id (null in response.output_item.added
          function_call), shape.field item.call_id (number in response.output_item.added function_call), shape.field item.content
          (missing in response.output_item.added message), shape.field item.content (null in response.output_item.added
          message), shape.field item.content (number in response.output_item.added message), shape.field item.name (empty
          in response.output_item.added function_call), shape.field item.name (missing in response.output_item.added function_call),
        shape.field item.name (null in response.output_item.added function_call), shape.field item.name (number in response.output_item.added
          function_call), shape.field item.role (missing in response.output_item.added message), shape.field item.role
          (null in response.output_item.added message), shape.field item.role (number in response.output_item.added message),
        shape.field item.type (missing in response.output_item.added), shape.field item.type (null in response.output_item.added),
        shape.field item.type (number in response.output_item.added)]
