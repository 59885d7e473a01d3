@errors @should @if-offered @allure.label.epic:Access @minor
Feature: Bad requests
  A client's mistake is refused as such, so that the client neither retries it nor takes it for an answer.

  Background:
    Given the token limit is 16
    And answers are as repeatable as the server allows

  Scenario: Malformed JSON is refused
    Given the request body is cut short
    When I ask "Say OK."
    Then the request is refused

  Scenario: A request without a prompt is refused
    Given the request has no prompt
    When I ask "Say OK."
    Then the request is refused

  Scenario: An unknown model is refused
    Given the model is "no-such-thing"
    When I ask "Say OK."
    Then the request is refused

  @once
  Scenario: An unknown route is not found
    When I send a GET request to "/v1/no-such-route"
    Then the status is 404

  @responses @unstreamed @apps
  Scenario: An unknown earlier response is refused
    Given the server has "chained_responses"
    And the request field "previous_response_id" is "resp_0000000000000000"
    When I ask "Say OK."
    Then the request is refused
