@clients @apps @if-offered @allure.label.epic:Access @critical
Feature: Client dialects
  The official SDKs and other common clients each call in their own way, and all are served.

  Background:
    Given the token limit is 16

  @messages
  Scenario: Current Anthropic SDKs are served, with their version and a bearer key
    # This version of the API takes no temperature.
    Given the request header "anthropic-version" is "2026-10-21"
    And I send the key in the header "Authorization"
    When I ask "Say OK."
    Then the request succeeds

  @gemini @should
  Scenario: Google's Python SDK is served, on its own version of the paths
    Given the API's paths begin with "/v1"
    When I ask "Say OK."
    Then the request succeeds

  @responses
  Scenario: A system message can be an input item
    Given the system prompt is "You are a helpful assistant."
    And answers are as repeatable as the server allows
    When an OAI compatible responses request with no api error
    Then the reply uses at least 1 output token

  @responses
  Scenario: A web page with a wrong key gets status 401
    Given answers are as repeatable as the server allows
    When an OAI compatible responses request with no api error
    Then an OAI compatible responses request with raised api error
