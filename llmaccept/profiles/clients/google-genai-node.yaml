# Measured on the real client. Do not edit: "tox -e clients -- google-genai-node --write" writes it anew.
name: Google GenAI Node
version: 3.12.0
apis:
  gemini:
    base_path: /v1
    headers: {user-agent: google-genai-sdk/3.12.0 gl-node/v26.10.0, x-goog-api-client: google-genai-sdk/3.12.0 gl-node/v26.10.0,
      accept: '*/*', accept-language: '*', sec-fetch-mode: cors, accept-encoding: 'gzip, deflate'}
    request:
      contents:
      - role: user
        parts:
        - {text: Be brief.}
      systemInstruction:
        parts:
        - {text: Be brief.}
        role: user
      tools:
      - functionDeclarations:
        - name: tool_1
          description: Never call this.
          parametersJsonSchema:
            type: object
            required: [p1]
            properties:
              p1: {type: string}
      generationConfig: {}
    after_call:
      contents:
      - role: user
        parts:
        - {text: Be brief.}
      - role: model
        parts:
        - {text: '{reply}', thought: true, thoughtSignature: '{reply}'}
        - functionCall:
            id: call_1
            name: tool_1
            args: {}
          thoughtSignature: '{reply}'
      - role: user
        parts:
        - functionResponse:
            name: tool_1
            response: {result: '{result}'}
    traits: [no token limit, gzip accepted, a role on its system prompt, two answers in a row, an empty text part]
    streamed:
      breaks: [choice.count, finish.missing, gemini.envelope, gemini.framing, gemini.multiline, http.mode, shape.detail,
        shape.field, stream.dataless, stream.unterminated, text.broken-character, text.empty, text.markup, text.repeated,
        tools.as-text, tools.invented, tools.schema, usage.missing usageMetadata (after http.broken), usage.missing usageMetadata
          (after stream.cut)]
      degrades: [error.garbled, error.shape, shape.field usageMetadata.candidatesTokenCount, shape.field usageMetadata.promptTokenCount,
        usage.implausible, usage.missing, usage.sum usageMetadata.totalTokenCount (a part is 0), usage.zero]
      spares: [choice.index, error.shape (text), error.status-200, gemini.framing (no data), gemini.framing (no space),
        http.redirect status (keeping the method), shape.detail modelVersion, shape.detail responseId, 'shape.field candidates[].finishReason',
        'shape.field candidates[].index', shape.field usageMetadata.thoughtsTokenCount, shape.field usageMetadata.totalTokenCount,
        stream.payload (a stray line), text.markup text (beside a call)]
    unstreamed:
      breaks: [gemini.envelope, http.mode, shape.detail, shape.field, text.broken-character, text.empty, text.markup,
        tools.as-text, tools.invented, tools.schema]
      degrades: [error.garbled, error.shape, shape.field usageMetadata.candidatesTokenCount, shape.field usageMetadata.promptTokenCount,
        usage.implausible, usage.missing, usage.sum usageMetadata.totalTokenCount (a part is 0), usage.zero]
      spares: [choice.index, error.shape (text), http.redirect status (keeping the method), shape.detail modelVersion,
        shape.detail responseId, 'shape.field candidates[].finishReason', 'shape.field candidates[].index', shape.field
          usageMetadata.thoughtsTokenCount, shape.field usageMetadata.totalTokenCount, text.markup text (beside a call)]
