@sampling @apps @if-offered @allure.label.epic:Conversations @normal
Feature: Sampling
  Temperature and seed have the effect that clients set them for.

  Background:
    Given the token limit is 16

  Scenario: Temperature 0 gives a steady answer
    Given the temperature is 0
    When I ask "Invent a planet."
    Then asking again gives the same answer

  Scenario: A high temperature gives varied answers
    If not, "try again" gives users the same text again.
    Given the temperature is 1
    When I ask "Invent a planet."
    Then asking again gives another answer

  Scenario: A seed repeats an answer
    Without that, a result cannot be reproduced.
    Given the temperature is 1
    And the seed is 7
    When I ask "Invent a planet."
    Then asking again gives the same answer

  Scenario: Another seed gives another answer
    If not, setting a seed has switched sampling off.
    Given the temperature is 1
    And the seed is 7
    When I ask "Invent a planet."
    Then asking again gives another answer
