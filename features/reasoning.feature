@reasoning @if-offered @allure.label.epic:Agents @critical
Feature: Reasoning
  Reasoning is kept apart from the answer, and is accepted back in the next turn.

  Background:
    Given I want reasoning
    And answers are as repeatable as the server allows
    And the token limit is 48

  Scenario: Reasoning comes apart from the answer
    When I ask "What is 17 times 23?"
    Then the reasoning is not empty

  @streamed
  Scenario: Reasoning and the answer after it are the same streamed and not
    When I ask "What is 17 times 23? Give only the number."
    Then the reply is the same streamed and not
    And the model chooses to reason

  Scenario: Reasoning is accepted back, with its signature
    When I ask "What is 17 times 23? Give only the number."
    And the model chooses to reason
    And I follow up with "And twice that? Give only the number."
    Then the request succeeds

  Scenario: Reasoning before a tool call is accepted back with the result
    Given the model may call the tool "get_weather" with:
      | parameter | type   |
      | city      | string |
    When I ask "Call get_weather for Paris."
    And the model chooses to call a tool
    And the model chooses to reason
    And the tool returns "Sunny."
    Then the request succeeds

  @should @streamed @chat @responses @messages
  Scenario: Reasoning before a tool call reaches the model again
    If it is dropped, the model loses its plan at every call.
    Given the model may call the tool "get_weather" with:
      | parameter | type   |
      | city      | string |
    When I ask "Call get_weather for Paris."
    And the model chooses to call a tool
    And the model chooses to reason
    And the tool returns "Sunny."
    Then the reasoning that was sent back reaches the model
