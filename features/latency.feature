@latency @streamed @if-offered @allure.label.epic:Under_load @critical
Feature: Latency
  Answers come within the budgets that the target sets. Without a budget, a figure is measured and reported.

  Background:
    Given answers are as repeatable as the server allows
    And the token limit is 32

  Scenario: One user at a time
    When I ask "{mark}: write a story of at least 100 words." 10 times
    Then the 95th percentile time to first token is within the budget "first token"
    And the 95th percentile time per token is within the budget "time per token"
    And the 95th percentile longest gap is within the budget "longest gap"
    And the 95th percentile total time is within the budget "total time"
    And the median tokens per second are within the budget "tokens per second"

  Scenario: Eight users at once
    When 8 users ask "{mark}: write a story of at least 100 words." 2 times each
    Then the share of errors is within the budget "errors under load"
    And the 95th percentile time to first token is within the budget "first token under load"
    And the 95th percentile time per token is within the budget "time per token under load"
