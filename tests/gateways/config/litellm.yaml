# LiteLLM decides what a model can do from its name, so the translations use names that it knows.
model_list:
  - model_name: mock-inference
    litellm_params: {model: openai/mock-inference, api_base: "http://127.0.0.1:19502/v1", api_key: os.environ/UPSTREAM_KEY}
    model_info: {supports_reasoning: true}
  - model_name: via-chat
    litellm_params:
      model: openai/mock-inference
      api_base: http://127.0.0.1:19502/v1
      api_key: os.environ/UPSTREAM_KEY
      use_chat_completions_api: true
      allowed_openai_params: [reasoning_effort]
  - model_name: via-messages
    litellm_params: {model: anthropic/claude-sonnet-4-5, api_base: "http://127.0.0.1:19502", api_key: os.environ/UPSTREAM_KEY}
  - model_name: via-gemini
    litellm_params: {model: gemini/gemini-2.5-flash, api_base: "http://127.0.0.1:19502/v1beta", api_key: os.environ/UPSTREAM_KEY}
litellm_settings:
  telemetry: false
  num_retries: 0
  use_chat_completions_url_for_anthropic_messages: true
router_settings:
  num_retries: 0
  disable_cooldowns: true
general_settings:
  master_key: os.environ/GATEWAY_KEY
