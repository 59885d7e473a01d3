@tools @streamed @if-offered @allure.label.epic:Agents @critical
Feature: Tool arguments
  Arguments of any shape arrive the same, streamed and not.

  Background:
    Given answers are as repeatable as the server allows
    And the token limit is 96

  Scenario: Nested arguments arrive whole
    Given the model may call the tool "book_trip" with:
      | parameter      | type           |
      | place.city     | string         |
      | place.nights   | integer        |
      | travellers     | list of string |
      | options        | object         |
    And a call is forced if the server allows
    When I ask "Call book_trip for Ada, 2 nights in Zürich, with no options."
    And the model chooses to call a tool
    Then the reply is the same streamed and not

  Scenario: A call without arguments arrives whole
    Given the model may call the tool "get_time"
    And a call is forced if the server allows
    When I ask "Call get_time."
    And the model chooses to call a tool
    Then the reply is the same streamed and not

  Scenario Outline: A tool keeps <what>
    Given the model may call the tool "<name>"
    And a call is forced if the server allows
    When I ask "Call <name>."
    And the model chooses to call a tool
    Then the reply calls "<name>"

    Examples:
      | what                             | name                                                             |
      | a name with hyphens and capitals | mcp__my-Server__get-Time                                         |
      | a name of 64 characters          | mcp__company_calendar_server__list_all_the_events_of_a_given_day |

  @should
  Scenario: Arguments keep their types
    A parser that guesses turns the text "007" into a number, or a number into text.
    Given the model may call the tool "save" with the schema:
      """
      {"type": "object", "required": ["code", "word", "json", "count", "done"],
       "properties": {"code": {"type": "string", "enum": ["007"]}, "word": {"type": "string", "enum": ["true"]},
                      "json": {"type": "string", "enum": ["[1]"]}, "count": {"type": "integer", "enum": [3]},
                      "done": {"type": "boolean", "enum": [false]}}}
      """
    And a call is forced if the server allows
    When I ask "Call save with the only values that it allows."
    And the model chooses to call a tool
    Then the call's arguments arrive unchanged

  @should
  Scenario: Arguments keep awkward characters
    Agents edit files by exact text, so one lost space or added backslash spoils the edit.
    Given the model may call the tool "save" with the schema:
      """
      {"type": "object", "required": ["text"],
       "properties": {"text": {"type": "string", "enum": ["  if a < b && \"é\":\n\tC:\\new"]}}}
      """
    And a call is forced if the server allows
    When I ask "Call save with the only text that it allows."
    And the model chooses to call a tool
    Then the call's arguments arrive unchanged

  Rule: Long arguments

    Background:
      Given the model may call the tool "save_numbers" with the schema:
        """
        {"type": "object", "required": ["numbers"],
         "properties": {"numbers": {"type": "array", "items": {"type": "integer"}, "minItems": 60}}}
        """
      And a call is forced if the server allows
      And the token limit is 320

    Scenario: Long arguments arrive whole
      When I ask "Call save_numbers with the numbers from 1 to 60."
      And the model chooses to call a tool
      Then the reply is the same streamed and not

    @chat @responses @messages
    Scenario: A stream does not fall silent while a long call is written
      Clients and proxies take the silence for a dead connection, and give up.
      When I ask "Call save_numbers with the numbers from 1 to 60."
      Then the stream does not fall silent
      And the model chooses to call a tool
