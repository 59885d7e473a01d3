@gateway @apps @if-offered @allure.label.epic:Gateways @last @blocker
Feature: Failures through a gateway
  When the upstream fails, the client learns of it and can act on it, and the gateway makes nothing worse.

  Background:
    Given the gateway is answering
    And the token limit is 48

  Scenario Outline: The upstream gives status <status>
    Given the mock fails with status <status>
    When I ask "Say OK."
    Then the client sees the failure
    And what can be retried stays so
    And the client does not see the upstream's key
    And the gateway tries at most 4 times
    And the next request works

    Examples:
      | status |
      | 400    |
      | 401    |
      | 500    |
      | 529    |

  Scenario: The upstream gives status 429, and asks for a wait
    Given the mock fails with status 429, and asks for a wait of 2 s
    When I ask "Say OK."
    Then the client sees the failure
    And what can be retried stays so
    And the client is asked for the same wait
    And the client does not see the upstream's key
    And the gateway tries at most 4 times
    And the gateway waits as asked before it tries again
    And the next request works

  Scenario Outline: The upstream <fails> in mid-answer
    Given the mock has the fault "<fault>"
    When I ask "Write a story of 30 words."
    Then the client sees the failure
    And what can be retried stays so
    And the client does not see the upstream's key
    And the gateway tries at most 4 times
    And the next request works

    Examples:
      | fails                 | fault       |
      | stalls                | brief-stall |
      | resets the connection | reset       |

    @streamed
    Examples:
      | fails           | fault           |
      | ends its stream | cut-stream      |
      | sends an error  | error-in-stream |

  @streamed
  Scenario: The upstream fails in mid-answer, and then works
    A gateway that asks again from the start shows users the first half twice.
    Given the mock answers "One two three four five six seven eight nine ten eleven twelve."
    And the mock has the fault "reset"
    And the mock waits 0 ms, then sends 100 tokens a second
    And the mock recovers after the first try
    When I ask "Count to twelve."
    Then a retry does not show in the answer
