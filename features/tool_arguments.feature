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
