@concurrency @if-offered @allure.label.epic:Under_load @blocker
Feature: Concurrency
  Requests that run at once stay apart, and a client that leaves frees the server.

  Background:
    Given answers are as repeatable as the server allows

  Scenario: No reply holds anything of another request
    Otherwise one user sees what another wrote.
    Given the token limit is 24
    When 16 users ask "The code word is {mark}. Repeat the code word." at once
    Then no reply holds the mark of another

  Scenario: Tool calls stay clean under load
    Given the model may call the tool "get_time"
    And a call is forced if the server allows
    And the token limit is 32
    When 16 users ask "Call get_time." at once
    And the model chooses to call a tool
    Then the request succeeds

  @apps
  Scenario Outline: JSON stays valid when <users> users ask at once
    Given the answer must be JSON with:
      | field | type                     |
      | light | one of red, amber, green |
    And the token limit is 32
    When <users> users ask "Pick a light." at once
    Then the answer is JSON that fits the schema

    Examples:
      | users |
      | 2     |
      | 16    |

  Scenario: Reasoning stays out of the answer under load
    Given I want reasoning
    And the token limit is 32
    When 4 users ask "What is 17 times 23? Give only the number." at once
    Then the reasoning stays out of the answers

  Scenario: A client that leaves frees the server
    Otherwise each "stop" button and each timeout blocks everyone else until the abandoned answer is done.
    Then the next request is served at once after 4 clients leave in mid-answer
