# Headers, the query, and the connection.

an SDK's headers:
  chat completions responses:
    headers: &stainless
      user-agent: OpenAI/Python 3.0.0
      accept: application/json
      x-stainless-lang: python
      x-stainless-retry-count: "0"
      x-stainless-timeout: "600"
  messages:
    headers: {<<: *stainless, user-agent: Anthropic/Python 1.0.0}
  gemini:
    headers: {user-agent: google-genai-sdk/2.0.0, x-goog-api-client: google-genai-sdk/2.0.0, x-server-timeout: "600"}
the headers of Node's fetch:
  all: {headers: {user-agent: node, accept: "*/*", accept-language: "*", sec-fetch-mode: cors}}
gzip accepted:
  all: {headers: {accept-encoding: "gzip, deflate"}}
brotli and zstd accepted:
  all: {headers: {accept-encoding: "gzip, deflate, br, zstd"}}
a body in gzip:
  all: {headers: {content-encoding: gzip}}
a body in zstd:
  responses: {headers: {content-encoding: zstd}}
a connection that was used before:
  all: {connection_uses: 3}
the beta query:
  messages: {query: beta=true}
a beta flag:
  messages: {headers: {anthropic-beta: interleaved-thinking-2025-05-14}}
Claude Code's beta flags:
  messages:
    headers:
      anthropic-beta: "claude-code-20250219,interleaved-thinking-2025-05-14,thinking-token-count-2026-05-13,\
        context-management-2025-06-27,mid-conversation-tool-changes-2026-07-01,advanced-tool-use-2025-11-20,\
        effort-2025-11-24"
Claude Code's headers:
  messages:
    headers:
      user-agent: claude-cli/2.1.0 (external, cli)
      x-app: cli
      x-claude-code-session-id: &session 7d0c5a52-1b0e-4c57-9a55-0f2f6c1d8e34
      anthropic-dangerous-direct-browser-access: "true"
Codex's headers:
  responses:
    headers:
      user-agent: codex_exec/0.150.0
      accept: text/event-stream
      originator: codex_exec
      session-id: *session
      thread-id: *session
      x-client-request-id: *session
      x-codex-window-id: *session
      x-codex-beta-features: remote_compaction_v2
      x-codex-turn-metadata: '{"turn_id":"1","sandbox":"none"}'
OpenCode's headers:
  chat responses messages:
    headers: {user-agent: opencode/1.0.0, x-opencode-session-id: ses_1, x-session-id: ses_1, x-session-affinity: ses_1}
