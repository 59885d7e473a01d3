@gateway @apps @if-offered @allure.label.epic:Gateways @blocker
Feature: Replies through a gateway
  All that the upstream answers reaches the client, as it comes, if the client's API has a place for it.

  Background:
    Given the token limit is 64

  @smoke
  Scenario: The client receives the upstream's answer
    Given the mock answers " Zürich, \"東京\" 🦊\n\n\tha ha ha <b>&</b> data: [DONE] "
    When I ask "Name two cities."
    Then the client receives the upstream's answer
    And the client receives the upstream's finish reason
    And the client receives the upstream's input tokens
    And the client receives the upstream's output tokens

  Scenario: The client receives parallel calls, and the text before them
    Given the model may call the tool "get_weather" with:
      | parameter | type   |
      | city      | string |
    And the model may call the tool "get_time"
    And the mock answers "Let me look."
    And the mock also calls "get_weather" with {"city": "São Paulo"}
    And the mock also calls "get_weather" with {"city": "Oslo"}
    And the mock also calls "get_time" with {}
    When I ask "Where is it warmer?"
    Then the client receives the upstream's calls
    And the client receives the upstream's answer
    And the client receives the upstream's finish reason

  Scenario: The client receives the upstream's reasoning
    Given I want reasoning
    And the mock reasons "17 times 20 is 340, and 51 more."
    And the mock answers "391"
    When I ask "What is 17 times 23?"
    Then the client receives the upstream's reasoning
    And the client receives the upstream's answer
    And the client receives the upstream's output tokens

  Scenario: The client receives the count of reasoning tokens
    Given I want reasoning
    And the mock reasons "17 times 20 is 340, and 51 more."
    And the mock answers "391"
    When I ask "What is 17 times 23?"
    Then the client receives the upstream's reasoning tokens

  Scenario Outline: The client learns that <what>
    Otherwise it takes the answer for a whole one.
    Given <setting>
    When I ask "Write a story of 100 words."
    Then the client receives the upstream's finish reason

    Examples:
      | what                          | setting                                     |
      | the token limit cut an answer | the token limit is 16, including reasoning  |
      | a filter ended an answer      | a filter ends the mock's answer             |
      | the model refused             | the mock refuses with "I cannot write that." |

  Scenario: The client receives the count of cached tokens
    The APIs differ in whether the input includes them, so a gateway may count them twice, or not at all.
    Given the mock reads 900 tokens from its cache, and writes 50
    When I ask "Say OK. {1000 words}"
    Then the client receives the upstream's input tokens
    And the client receives the upstream's cached tokens

  @messages
  Scenario: The client receives the count of cache writes
    Given the mock reads 900 tokens from its cache, and writes 50
    When I ask "Say OK. {1000 words}"
    Then the client receives the upstream's cache writes

  @streamed
  Scenario: Tokens are passed on at a model's pace
    A proxy that fills a buffer first shows users nothing for a second, and then a lump. In nginx, set proxy_buffering off.
    Given my requests have "gzip accepted"
    And the mock waits 0 ms, then sends 40 tokens a second
    When I ask "Write a story of at least 600 words."
    Then the tokens arrive as they are generated

  @streamed
  Scenario: A token does not wait for later ones
    A filter that reads whole sentences joins many tokens into one event.
    Given the token limit is 32
    And the mock waits 0 ms, then sends 40 tokens a second
    When I ask "Write a story of at least 600 words."
    Then the median gateway delay per token is under 250 ms

  Scenario: A client that leaves ends the upstream's request
    Given the token limit is 256
    And the mock waits 0 ms, then sends 20 tokens a second
    When I ask "Write a story of at least 600 words." and leave after 500 ms
    Then the upstream's request ends within 3 s

  @latency @streamed
  Scenario: The gateway's own delay
    Given the token limit is 16
    And the mock waits 10 ms, then sends 100 tokens a second
    When I ask "{mark}: write a story of at least 100 words." 10 times
    Then the 95th percentile gateway delay to first token is within the budget "gateway first token"
    And the 95th percentile gateway delay per token is within the budget "gateway per token"
