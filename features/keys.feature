@keys @if-offered @allure.label.epic:Access @blocker
Feature: Keys
  Only a client with the right key gets an answer. Each scenario first shows that the right key works.

  Background:
    Given the server has "key"
    And the token limit is 16
    And answers are as repeatable as the server allows

  @smoke
  Scenario Outline: A request with <key> key is refused
    Otherwise anyone can use the model, or a client cannot tell that its key is the problem.
    Given the right key is known to work
    When I use <key> key
    And I ask "Say OK."
    Then the key is refused

    Examples:
      | key     |
      | no      |
      | a wrong |

  @smoke @unstreamed
  Scenario: The key is taken in the header that the API's clients use
    When I ask "Say OK."
    Then the API takes the key in its own header

  @unstreamed
  Scenario: Embeddings need the key
    When I ask for embeddings of:
      | text |
      | cat  |
    Then the request succeeds
    When I use no key
    And I ask for embeddings of:
      | text |
      | cat  |
    Then the key is refused

  @unstreamed
  Scenario: Counting tokens needs the key
    When I count the tokens of "Say OK."
    Then the request succeeds
    When I use no key
    And I count the tokens of "Say OK."
    Then the key is refused

  @responses @unstreamed
  Scenario: A stored response needs the key
    When I ask "Say OK."
    And I fetch the stored response
    Then the request succeeds
    When I use no key
    And I fetch the stored response
    Then the key is refused

  @once
  Scenario: An open model list opens nothing else on its route
    Given I use no key
    When I send a POST request to "/v1/models" with the body "{}"
    Then the server answers with an error
