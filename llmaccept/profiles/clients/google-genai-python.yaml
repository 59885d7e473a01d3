# Measured on the real client. Do not edit: "tox -e clients -- google-genai-python --write" writes it anew.
name: Google GenAI Python
version: 3.12.0
apis:
  gemini:
    base_path: /v1
    headers: {accept: '*/*', accept-encoding: 'gzip, deflate', user-agent: google-genai-sdk/3.12.0+chat gl-python/3.11.7,
      x-goog-api-client: google-genai-sdk/3.12.0+chat gl-python/3.11.7}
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
          responseJsonSchema: {type: string}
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
    spelling: {parametersJsonSchema: parameters_json_schema, responseJsonSchema: response_json_schema}
    traits: [no token limit, gzip accepted, a role on its system prompt, two answers in a row, an empty text part]
    streamed:
      breaks: [choice.count, finish.missing, gemini.envelope, gemini.framing, gemini.signature, http.bom, shape.detail,
        shape.field, stream.dataless, text.broken-character, text.empty, text.markup, text.repeated, tools.as-text, tools.invented,
        tools.schema, usage.missing usageMetadata (after http.broken), usage.missing usageMetadata (after stream.cut)]
      degrades: [error.garbled, error.in-stream, shape.field usageMetadata.candidatesTokenCount, shape.field usageMetadata.promptTokenCount,
        usage.implausible, usage.missing, usage.sum usageMetadata.totalTokenCount (a part is 0), usage.zero]
      spares: [choice.index, error.status-200, http.redirect status (keeping the method), 'shape.detail candidates[].content.role',
        'shape.field candidates[].index', shape.field usageMetadata.thoughtsTokenCount, shape.field usageMetadata.totalTokenCount,
        text.markup text (beside a call)]
    unstreamed:
      breaks: [gemini.envelope, gemini.signature, http.bom, http.mode, shape.detail, shape.field, text.broken-character,
        text.empty, text.markup, tools.as-text, tools.invented, tools.schema]
      degrades: [error.garbled, shape.field usageMetadata.candidatesTokenCount, shape.field usageMetadata.promptTokenCount,
        usage.implausible, usage.missing, usage.sum usageMetadata.totalTokenCount (a part is 0), usage.zero]
      spares: [choice.index, http.redirect status (keeping the method), 'shape.detail candidates[].content.role', 'shape.field
          candidates[].index', shape.field usageMetadata.thoughtsTokenCount, shape.field usageMetadata.totalTokenCount,
        text.markup text (beside a call)]
