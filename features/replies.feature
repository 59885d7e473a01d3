@replies @if-offered @allure.label.epic:Conversations @blocker
Feature: Replies
  Everything that a client sends reaches the model, and its answer comes back whole.

  # A count must grow by a little less than the words that were added: a template may spell the rest anew.
  Background:
    Given answers are as repeatable as the server allows
    And the token limit is 16

  @smoke
  Scenario: A question is answered
    When I ask "Tell me about the sea."
    Then the model's answer comes through

  @smoke @unstreamed
  Scenario: An answer follows its question
    Otherwise users get a canned reply, a cached one, or noise.
    Given the token limit is 32
    Then the answers follow their questions

  @streamed
  Scenario: A streamed answer follows its question
    Given the token limit is 32
    Then the answers follow their questions

  Scenario: An answer that ends by itself comes through
    Given the token limit is 64
    When I ask "Answer in one word: what colour is grass?"
    Then the model's answer comes through

  Scenario: Usage counts the prompt
    Billing and context tracking rest on this count.
    When I ask "Say OK."
    And I ask "Say OK. {60 words}"
    Then the input token count grows by at least 53

  @smoke
  Scenario: The system prompt reaches the model
    Without it, the model ignores the application's instructions.
    Given the system prompt is "Be brief."
    When I ask "Say OK."
    And the system prompt is "Be brief. {40 words}"
    And I ask again
    Then the input token count grows by at least 35

  Scenario: Earlier questions reach the model
    Without them, the model forgets the conversation.
    Given the conversation so far is:
      | role      | text   |
      | user      | Hello. |
      | assistant | Hello. |
    When I ask "Say OK."
    And the conversation so far is:
      | role      | text              |
      | user      | Hello. {40 words} |
      | assistant | Hello.            |
    And I ask "Say OK."
    Then the input token count grows by at least 35

  Scenario: Earlier answers reach the model
    Without them, the model forgets what it said.
    Given the conversation so far is:
      | role      | text   |
      | user      | Hello. |
      | assistant | Hello. |
    When I ask "Say OK."
    And the conversation so far is:
      | role      | text              |
      | user      | Hello.            |
      | assistant | Hello. {40 words} |
    And I ask "Say OK."
    Then the input token count grows by at least 35

  Scenario: A reply can be sent back in the next turn
    When I ask "Name a river."
    And I follow up with "Name another."
    Then the request succeeds

  Scenario: A long prompt reaches the model whole
    A prompt that is cut without a word gives answers about half a document.
    Given the context holds 1200 tokens
    When I ask "Say OK."
    And I ask "Say OK. {1000 words}"
    Then the input token count grows by at least 950

  Scenario: Text in any script reaches the model
    When I ask "Say OK."
    And I ask "Say OK. 東京 Αθήνα Москва القاهرة दिल्ली 서울 กรุงเทพ 🦊 🐙 🌍 תל־אביב Երևան"
    Then the input token count grows by at least 12

  Scenario: Accents and emoji come back as they were sent
    Given the token limit is 40
    When I ask "Repeat this exactly: Zürich, Málaga, crème brûlée, 東京 🦊"
    Then the answer keeps the characters of "Zürich Málaga crème brûlée 東京 🦊"

  Scenario: An image reaches the model
    An image that is dropped gives a confident answer about nothing.
    Given the server has "images"
    When I ask "Name the colour."
    And I attach an image
    And I ask "Name the colour."
    Then the input token count grows by at least 1

  @apps
  Scenario: Several choices come back
    Given I want 2 choices
    And the temperature is 1
    When I ask "Tell me about the sea."
    Then the reply has 2 choices

  @apps
  Scenario: Log probabilities come back
    Given I want log probabilities
    When I ask "Tell me about the sea."
    Then the reply has log probabilities

  @completions
  Scenario: The prompt is echoed
    Given I want the prompt echoed
    When I ask "The old lighthouse"
    Then the request succeeds
