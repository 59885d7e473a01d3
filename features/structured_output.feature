@json @apps @if-offered @allure.label.epic:Agents @critical
Feature: Structured output
  Programs parse these answers, so one stray word breaks them.

  Background:
    Given answers are as repeatable as the server allows
    And the token limit is 96

  Scenario: JSON mode gives JSON
    Given the answer must be JSON
    When I ask "Name one city in JSON, under the key city."
    Then the answer is JSON

  @smoke @unstreamed
  Scenario: A schema is followed, whatever the question
    Given the answer must be JSON with:
      | field | type                    |
      | light | one of red, amber, green |
    When I ask "Say hello."
    Then the answer is JSON that fits the schema

  Scenario: A nested schema is followed
    Given the answer must be JSON with:
      | field         | type                |
      | place.city    | one of Oslo, Lima   |
      | place.coastal | boolean             |
      | season        | one of wet, dry     |
    When I ask "Say hello."
    Then the answer is JSON that fits the schema

  Scenario: Accents and emoji in a schema come back whole
    Given the answer must be JSON with:
      | field | type                 |
      | word  | one of Zürich 東京 🦊 |
    When I ask "Say the word."
    Then the JSON field "word" is "Zürich 東京 🦊"
