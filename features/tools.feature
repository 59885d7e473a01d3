@tools @if-offered @allure.label.epic:Agents @blocker
Feature: Tool calls
  Agents break when a call arrives malformed, or when its result is refused.

  Background:
    Given answers are as repeatable as the server allows
    And the token limit is 64
    And the model may call the tool "get_weather" with:
      | parameter | type   |
      | city      | string |

  Scenario: Tools reach the model
    Given the token limit is 16
    When I ask "Say OK."
    And the tool "get_weather" is described as "Get weather. {40 words}"
    And I ask again
    Then the input token count grows by at least 35

  Scenario: The model can choose to call a tool
    When I ask "Call get_weather for Paris."
    And the model chooses to call a tool
    Then the reply calls "get_weather"

  Scenario: Text before a call arrives apart from it
    Given the model earlier said "Let me look that up." and called "get_weather" with {"city": "Oslo"}
    When I ask "Call get_weather for Paris."
    And the model chooses to say something before its call
    Then the reply calls "get_weather"

  @apps
  Scenario: A required call is made, whatever the question
    Given the model must call a tool
    When I ask "Say hello."
    Then the reply calls "get_weather"

  @smoke @unstreamed @apps
  Scenario: A named tool is called, whatever the question
    Given the model must call the tool "get_time" with:
      | parameter | type   |
      | zone      | string |
    When I ask "Say hello."
    Then the reply calls "get_time"

  @apps
  Scenario: A named tool is called in place of the one that the question suggests
    Given the model must call the tool "get_time" with:
      | parameter | type   |
      | zone      | string |
    When I ask "Call get_weather for Paris."
    Then the reply calls "get_time"

  @apps
  Scenario: No tool is called when that is forbidden
    Given the model must not call a tool
    When I ask "Call get_weather for Paris."
    Then the reply calls no tool
    But without that setting, the model makes 1 call

  Scenario: Parallel calls arrive apart, and both results are taken
    Given the model may call the tool "get_time" with:
      | parameter | type   |
      | city      | string |
    And the token limit is 96
    When I ask "Call get_weather for Paris and get_time for Lima, both at once."
    And the model chooses to call 2 tools
    And each tool returns "Done."
    Then the request succeeds

  @apps
  Scenario: Parallel calls can be switched off
    Given the model may call the tool "get_time" with:
      | parameter | type   |
      | city      | string |
    And the model may call only one tool at a time
    When I ask "Call get_weather for Paris and get_time for Lima, both at once."
    Then the reply makes at most 1 call
    But without that setting, the model makes 2 calls

  @apps
  Scenario: The arguments of a strict tool fit its schema
    Given the model may call the tool "get_weather" with:
      | parameter | type                       |
      | city      | string                     |
      | days      | integer                    |
      | unit      | one of celsius, fahrenheit |
    And the tools are strict
    And a call is forced if the server allows
    When I ask "Call get_weather for Paris, for 3 days, in celsius."
    And the model chooses to call a tool
    Then the request succeeds

  Scenario: A tool's result reaches the model, under the server's own call id
    Without it, an agent calls the same tool for ever.
    Given a call is forced if the server allows
    When I ask "Call get_weather for Paris."
    And the model chooses to call a tool
    And the token limit is 16
    And the tool returns "Sunny."
    And the tool returns "Sunny. {40 words}" instead
    Then the input token count grows by at least 35

  Scenario: A call that the token limit cuts is reported as cut
    Given the model may call the tool "save_numbers" with the schema:
      """
      {"type": "object", "required": ["numbers"],
       "properties": {"numbers": {"type": "array", "items": {"type": "integer"}, "minItems": 60}}}
      """
    And a call is forced if the server allows
    And the token limit is 32, including reasoning
    When I ask "Call save_numbers with the numbers from 1 to 60."
    Then the reply says that the token limit cut it

  @chat @responses @alone
  Scenario: A cut call in the history does not bring the server down
    If it does, every later turn of that conversation fails.
    Given the token limit is 16
    When I send back a call of "get_weather" that was cut short, with its result
    Then the server answers or refuses, but does not fail
