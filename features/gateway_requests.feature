@gateway @apps @if-offered @allure.label.epic:Gateways @blocker
Feature: Requests through a gateway
  All that a client sends reaches the upstream, in any fair translation, if the upstream's API has a place for it.

  Background:
    Given the token limit is 48

  Scenario: The upstream receives a conversation, in order
    Given the conversation so far is:
      | role      | text                    |
      | user      | My name is Zoë.         |
      | assistant | Hello, "Zoë" 🦊         |
      | user      | I live in 東京.         |
      | assistant | Noted: <city> & <name>. |
    When I ask "Where do I live?"
    Then the upstream receives the messages

  @smoke
  Scenario: The upstream receives a question, and its token limit
    When I ask "Name a river.\n{200 words}"
    Then the upstream receives the messages
    And the upstream receives the token limit

  Scenario: The upstream receives a request once
    Each one is billed.
    When I ask "Name a river."
    Then the upstream gets 1 request

  @chat
  Scenario: The upstream receives a token limit under its newer name
    Given the request field "max_tokens" is renamed "max_completion_tokens"
    When I ask "Name a river."
    Then the upstream receives the token limit

  Scenario: The upstream receives each part of a system prompt
    Given the system prompt is "Be brief."
    And the system prompt has another part, "Answer in French."
    When I ask "Name a river."
    Then the upstream receives the system prompt

  Scenario Outline: The upstream receives the <what>
    Given <setting>
    When I ask "Name a river, in JSON."
    Then the upstream receives the <what>

    Examples:
      | what                          | setting                    |
      | images                        | I attach an image          |
      | documents                     | I attach a PDF             |
      | stop sequences                | the stop sequence is "END" |
      | temperature                   | the temperature is 0.25    |
      | seed                          | the seed is 7              |
      | request for log probabilities | I want log probabilities   |
      | request for JSON              | the answer must be JSON    |

  Scenario Outline: The upstream receives a <what> of 0
    A gateway may take it for none.
    Given the <what> is 0
    When I ask "Name a river."
    Then the upstream receives the <what>

    Examples:
      | what        |
      | temperature |
      | seed        |

  Scenario: The upstream receives the request to reason
    Given I want reasoning
    And the mock reasons "Rivers flow."
    And the mock answers "The Nile."
    When I ask "Name a river."
    Then the upstream receives the request to reason

  Scenario: The upstream receives the answer's schema
    Given the answer must be JSON with:
      | field       | type                     |
      | light       | one of red, amber, green |
      | place.floor | integer                  |
    When I ask "Pick a light."
    Then the upstream receives the answer's schema
    And the client receives the upstream's answer

  Scenario: The upstream receives each tool, with its schema
    Given the model may call the tool "get_time"
    And the model may call the tool "book_trip" with:
      | parameter    | type                | description        |
      | city         | string              | Where to go.       |
      | seat         | one of aisle, window | Where to sit.     |
      | stops        | list of string      | Cities on the way. |
      | guest.age    | integer             | In years.          |
    When I ask "Name a river."
    Then the upstream receives the tools
    And the upstream receives the tool schemas

  Scenario Outline: The upstream receives the <what>: <case>
    Given the model may call the tool "get_time"
    And the model may call the tool "get_date"
    And <setting>
    When I ask "Name a river."
    Then the upstream receives the <what>

    Examples:
      | what                  | case     | setting                                    |
      | tool choice           | none     | the model must not call a tool             |
      | tool choice           | required | the model must call a tool                 |
      | tool choice           | named    | the model must call the tool "get_date"    |
      | ban on parallel calls | on       | the model may call only one tool at a time |

  Scenario: The upstream receives earlier calls, and their results
    Given the model may call the tool "get_weather" with:
      | parameter | type   |
      | city      | string |
    And the mock answers "Let me look."
    And the mock also calls "get_weather" with {"city": "Oslo"}
    And the mock also calls "get_weather" with {"city": "São Paulo"}
    When I ask "Where is it warmer?"
    And the mock answers "In Brazil."
    And each tool returns the arguments of its call
    Then the upstream receives the earlier calls
    And the upstream receives the tool results
    And the upstream receives the messages

  Scenario: The upstream receives an image in a tool result
    Agents read screenshots so. As base64 text, an image fills the context and shows the model nothing.
    Given the model may call the tool "screenshot"
    When I ask "Take a screenshot."
    And the tool returns an image and "The screen."
    Then the upstream receives the tool results
    And the upstream receives the images

  Scenario: The upstream receives its own signature back
    Vendors refuse a tool result if the reasoning before the call has lost its signature.
    Given I want reasoning
    And the model may call the tool "get_time"
    And the mock reasons "I need a clock."
    And the mock calls "get_time" with {}
    When I ask "Is it late?"
    And the mock answers "No."
    And the tool returns "Noon."
    Then the upstream receives its own signature

  @should
  Scenario Outline: The upstream receives the hint <what>
    Given the setting <what> is <value>
    When I ask "Name a river."
    Then the upstream receives the <what>

    Examples:
      | what              | value |
      | top_p             | 0.75  |
      | top_k             | 40    |
      | frequency_penalty | 0.5   |
      | presence_penalty  | 0.5   |

  @should
  Scenario: The upstream receives a system prompt as such
    In the user's turn, it has less weight with the model.
    Given the system prompt is "Be brief."
    When I ask "Name a river."
    Then the upstream receives the system role

  @should
  Scenario: The upstream receives the bounds in a tool's schema
    Given the model may call the tool "wait" with the schema:
      """
      {"type": "object", "properties": {"days": {"type": "integer", "minimum": 1, "maximum": 9}}}
      """
    When I ask "Name a river."
    Then the upstream receives the bounds in tool schemas

  @should
  Scenario: The upstream receives the strictness of tools
    Given the model may call the tool "get_time"
    And the tools are strict
    When I ask "Name a river."
    Then the upstream receives the strictness of tools

  @should
  Scenario: The upstream receives the strictness of the answer's schema
    Given the answer must be JSON with:
      | field | type   |
      | river | string |
    When I ask "Name a river."
    Then the upstream receives the strictness of the answer's schema

  @should
  Scenario: The upstream receives that a schema allows no other fields
    Given the model may call the tool "get_time" with the schema:
      """
      {"type": "object", "properties": {"zone": {"type": "string"}}, "additionalProperties": false}
      """
    When I ask "Name a river."
    Then the upstream receives the field "additionalProperties"

  @should
  Scenario Outline: The upstream receives the reasoning effort
    Given I want reasoning
    When I ask "Name a river."
    Then the upstream receives the field "<field>"

    @chat
    Examples:
      | field            |
      | reasoning_effort |

    @responses
    Examples:
      | field  |
      | effort |

  @should @messages
  Scenario: The upstream receives a cache mark
    Without it, each turn of an agent is billed in full.
    Given the request field "system" is [{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}]
    When I ask "Name a river."
    Then the upstream receives the field "cache_control"

  @should @messages
  Scenario: The upstream receives that a tool failed
    Given the model may call the tool "get_time"
    When I ask "Call get_time."
    And the request field "messages[2].content[0].is_error" is true
    And the tool returns "No clock."
    Then the upstream receives the field "is_error"
