@limits @if-offered @allure.label.epic:Conversations @critical
Feature: Limits
  Limits hold, and a reply says when one of them ended it.

  Background:
    Given answers are as repeatable as the server allows

  @smoke
  Scenario: The token limit holds, and is reported
    Given the token limit is 16, including reasoning
    When I ask "Write a story of at least 200 words."
    Then the reply says that the token limit cut it

  @chat @apps
  Scenario: The token limit holds under its newer name
    Given the token limit is 16, including reasoning
    And the request field "max_tokens" is renamed "max_completion_tokens"
    When I ask "Name the twelve months of the year, and say a word about each."
    Then the reply says that the token limit cut it

  @apps
  Scenario: A stop sequence ends the answer, and is reported
    Parsers rely on the text ending just before it.
    Given the server has "stop"
    And the token limit is 24
    When I ask "Tell me about the sea."
    And I ask again with a stop sequence taken from the answer
    Then the answer ends at the stop sequence, and the reply says so

  @apps
  Scenario: A stop sequence that never comes changes nothing
    Given the stop sequence is "the zzz"
    And the token limit is 16, including reasoning
    When I ask "Write a story of at least 200 words."
    Then the reply uses at least 1 output token

  @streamed @alone
  Scenario: A prompt that is too long is refused
    If it is cut without a word, the model answers without having seen its instructions.
    Given the token limit is 16
    When I ask more than the context holds
    Then the server answers with an error
    And the error should say that the prompt is too long

  @should @streamed @alone
  Scenario: A prefix cache is reported sanely
    Agents decide by these counts when to compact, and teams are billed by them.
    Given the token limit is 16
    And the context holds 1500 tokens
    When I ask "{mark} {1300 words} Say OK."
    And I ask again
    Then the cached tokens add up

  @messages @unstreamed @should
  Scenario: A limit of one token is served
    Claude Code asks for one token to see whether a model is there.
    Given the token limit is 1, including reasoning
    When I ask "Say OK."
    Then the request succeeds
