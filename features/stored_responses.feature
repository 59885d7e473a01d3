@stored @responses @apps @if-offered @allure.label.epic:Other_routes @normal
Feature: Stored responses
  A client can fetch a response again, and continue from it without sending the conversation.

  Background:
    Given the token limit is 16
    And answers are as repeatable as the server allows

  Scenario: A stored response holds the same answer
    Given the server has "stored_responses"
    When I ask "Tell me about the sea."
    And I fetch the stored response
    Then the answer is the same as before

  Scenario: A chained request includes the turns before it
    If the id is accepted but not used, the model forgets the conversation and nobody is told.
    Given the server has "chained_responses"
    When I ask "Remember these words: {60 words}"
    And I follow up by response id with "Say OK."
    Then the input token count grows by at least 1
