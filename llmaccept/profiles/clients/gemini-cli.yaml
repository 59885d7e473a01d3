# Measured on the real client. Do not edit: "tox -e clients -- gemini-cli --write" writes it anew.
name: Gemini CLI
version: 0.72.0
agent: true
apis:
  gemini:
    modes: [streamed]
    opening_tokens: 10000
    opening_tools: 8
    headers: {user-agent: GeminiCLI-tui/0.72.0/model (linux; x64; terminal), x-goog-api-client: google-genai-sdk/1.30.0
        gl-node/v26.10.0, accept: '*/*', accept-language: '*', sec-fetch-mode: cors, accept-encoding: 'gzip, deflate'}
    request:
      contents:
      - role: user
        parts:
        - {text: Be brief.}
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
              p1: {type: string, description: Text.}
              p2: {type: boolean, description: Text.}
              p3:
                description: Text.
                items: {type: string}
                type: array
              p4:
                description: Text.
                type: object
                properties:
                  p1: {description: Text., type: boolean}
              p5: {description: Text., type: integer, minimum: 1}
      generationConfig:
        temperature: 1
        topP: 0.95
        topK: 64
        thinkingConfig: {includeThoughts: true}
    after_call:
      contents:
      - role: user
        parts:
        - {text: Be brief.}
        - {text: Be brief.}
      - role: model
        parts:
        - functionCall:
            id: call_1
            name: tool_1
            args: {}
          thoughtSignature: skip_thought_signature_validator
      - role: user
        parts:
        - functionResponse:
            id: call_1
            name: tool_1
            response: {output: '{result}'}
    traits: [no token limit, top-p sampling, top-k sampling, gzip accepted, a question in several parts, a role on its
        system prompt, the placeholder signature, described parameters]
    streamed:
      breaks: [choice.count, finish.missing, gemini.envelope, gemini.framing, gemini.multiline, http.mode, 'shape.detail
          candidates[].content.parts[]', shape.field, stream.dataless, stream.unterminated, text.broken-character, text.empty,
        text.markup, text.repeated, tools.as-text, tools.duplicate-id, tools.invented, tools.schema, usage.missing usageMetadata
          (after http.broken), usage.missing usageMetadata (after stream.cut)]
      degrades: [error.garbled, error.in-stream, error.shape, shape.field usageMetadata, shape.field usageMetadata.candidatesTokenCount,
        shape.field usageMetadata.promptTokenCount, usage.implausible, usage.missing, usage.sum usageMetadata.totalTokenCount
          (a part is 0), usage.zero]
      spares: [choice.index, error.shape (text), error.status-200, 'finish.missing candidates[].finishReason (after stream.cut)',
        http.redirect status (keeping the method), 'shape.field candidates[].content.parts[].thought', 'shape.field candidates[].content.role',
        'shape.field candidates[].finishReason', 'shape.field candidates[].index', shape.field usageMetadata.thoughtsTokenCount,
        shape.field usageMetadata.totalTokenCount, stream.cut (after usage)]
