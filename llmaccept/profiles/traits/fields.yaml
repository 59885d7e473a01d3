# Settings in the body.

no token limit:
  chat responses gemini: {limit: none}
a limit of 32,000 tokens:
  chat responses messages: {limit: 32000}
top-p sampling:
  # Anthropic takes it only without a temperature.
  chat completions responses messages: {needs: [temperature], drop: [temperature], set: {top_p: 0.01}}
  gemini: {needs: [temperature], set: {generationConfig.topP: 0.95}}
top-k sampling:
  messages: {needs: [temperature], set: {top_k: 40}}
  gemini: {needs: [temperature], set: {generationConfig.topK: 40}}
penalties:
  chat completions: {needs: [temperature], set: {frequency_penalty: 0.1, presence_penalty: 0.1}}
null for unused settings:
  chat: {set: {stop: null, seed: null, n: null, top_p: null, logit_bias: null}}
  responses: {set: {instructions: null, previous_response_id: null, reasoning: null, metadata: null, top_p: null}}
settings at their defaults:
  chat: {set: {n: 1, logprobs: false, response_format: {type: text}}}
  responses: {set: {include: [], truncation: disabled, text: {format: {type: text}}}}
  messages: {set: {stop_sequences: []}}
  gemini: {set: {generationConfig.candidateCount: 1, generationConfig.responseModalities: [TEXT]}}
the user's id:
  chat completions responses: {set: {user: user-1}}
  messages: {set: {metadata: {user_id: user-1}}}
a long user id in JSON:
  messages:
    set:
      metadata.user_id: '{"device_id":"3f1c9a7e5b2d4086a1e3c5f7092b4d6e8fa0c2e4b6d8f1a3c5e7092b4d6f8a1c",
        "account_uuid":"","session_id":"7d0c5a52-1b0e-4c57-9a55-0f2f6c1d8e34"}'
metadata:
  responses: {set: {metadata: {team: search}}}
a client's own metadata:
  responses: {set: {client_metadata: {session_id: "1", turn_id: "1"}}}
storage switched off:
  chat responses: {set: {store: false}}
a prompt cache key:
  chat responses: {set: {prompt_cache_key: session-1}}
a service tier:
  chat responses messages: {set: {service_tier: auto}}
safety settings:
  gemini: {set: {safetySettings: [{category: HARM_CATEGORY_HARASSMENT, threshold: BLOCK_ONLY_HIGH}]}}
low verbosity:
  responses: {base: reasoning, set: {text.verbosity: low}}
a reasoning summary:
  responses: {base: reasoning, set: {reasoning: {effort: medium, summary: auto}}}
encrypted reasoning:
  responses: {base: reasoning, set: {store: false, include: [reasoning.encrypted_content]}}
adaptive thinking:
  messages: {base: reasoning, set: {thinking: {type: adaptive}}}
thinking that is not shown:
  messages: {base: reasoning, set: {thinking.display: omitted}}
reasoning switched off:
  # Models that always reason refuse it.
  chat: {may_refuse: true, set: {reasoning_effort: none}}
  responses: {may_refuse: true, set: {reasoning: {effort: none}}}
  messages: {may_refuse: true, set: {thinking: {type: disabled}}}
  gemini: {may_refuse: true, set: {generationConfig.thinkingConfig: {thinkingBudget: 0}}}
an effort:
  messages: {headers: {anthropic-beta: effort-2025-11-24}, set: {output_config.effort: high}}
a thinking level:
  gemini: {base: reasoning, set: {generationConfig.thinkingConfig.thinkingLevel: HIGH}}
a thinking budget left to the model:
  gemini: {base: reasoning, set: {generationConfig.thinkingConfig.thinkingBudget: -1}}
context management:
  messages:
    base: reasoning
    headers: {anthropic-beta: context-management-2025-06-27}
    set: {context_management: {edits: [{type: clear_thinking_20251015, keep: all}]}}
a thread:
  messages:
    headers: {anthropic-beta: message-threads-2026-08-12}
    set: {thread: {type: create}}
    continued_by: {thread: {type: continue, previous_message_id: "{id}"}}
automatic caching:
  messages: {set: {cache_control: {type: ephemeral}}}
cache marks:
  messages:
    base: tool_history
    set:
      system: [{type: text, text: "Be brief. {words}", cache_control: &mark {type: ephemeral}}]
      messages[1].content[0].cache_control: *mark
      messages[2].content[0].cache_control: *mark
      messages[4].content: [{type: text, text: Say OK., cache_control: *mark}]
a cache mark on a tool:
  messages: {base: tools, set: {"tools[0].cache_control": *mark}}
field names in snake case:
  gemini: {set: {system_instruction: {parts: [{text: "Be brief. {words}"}]}}}
