@routes @apps @if-offered @allure.label.epic:Other_routes @normal
Feature: Models, health, embeddings and counting
  The routes around generation work, where the server has them.

  @unstreamed @smoke
  Scenario: The models are listed
    When I list the models
    Then the request succeeds

  @unstreamed @should
  Scenario: The model in use is listed, and can be looked up
    When I list the models
    Then the model is listed
    When I look up the model
    Then the model is listed

  @once
  Scenario: The server says that it is healthy
    Given the server has "health"
    When I send a GET request to "/health"
    Then the status is 200

  @unstreamed
  Scenario: Each text gets its own embedding
    When I ask for embeddings of:
      | text                      |
      | A cat sleeps in the sun.  |
      | Interest rates rose again |
    Then each text has the vector that it gets alone

  @chat @unstreamed
  Scenario: Embeddings come in base64, as the OpenAI SDKs ask
    When I ask for base64 embeddings of:
      | text                      |
      | A cat sleeps in the sun.  |
      | Interest rates rose again |
    Then each text has the vector that it gets alone

  @unstreamed
  Scenario: A token count grows with the text
    When I count the tokens of "Say OK."
    And I count the tokens of "Say OK. {60 words}"
    Then the input token count grows by at least 53

  @unstreamed @should
  Scenario: A token count is near what is then billed
    Given the token limit is 16
    When I count the tokens of "Say OK. {200 words}"
    And I ask "Say OK. {200 words}"
    Then the two input token counts are within 20% of each other
