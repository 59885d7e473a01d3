@browsers @apps @if-offered @allure.label.epic:Access @normal
Feature: Browsers
  Where the server has CORS, a web page can call it.

  Background:
    Given the token limit is 16
    And answers are as repeatable as the server allows

  @unstreamed
  Scenario: A preflight request is let through without a key
    When a browser sends its preflight request
    Then the browser is let through

  Scenario: A web page may read the reply
    Given my requests come from a web page
    When I ask "Say OK."
    Then the request succeeds
    And the browser is let through
