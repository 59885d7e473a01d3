@streaming @streamed @if-offered @allure.label.epic:Conversations @critical
Feature: Streaming
  A stream holds the same reply as an unstreamed request gets, and delivers it while it is being made.

  Background:
    Given answers are as repeatable as the server allows
    And the token limit is 32

  @smoke
  Scenario: A stream gives the same reply
    When I ask "Tell me about the sea."
    Then the reply is the same streamed and not

  Scenario Outline: A stream keeps <what>
    When I ask "<question>"
    Then the reply is the same streamed and not

    Examples:
      | what            | question                                                         |
      | repeated tokens | Repeat this exactly: ha ha ha ha ha ha ha ha !!!! 000000000      |
      | white space     | Repeat this code exactly:\nif x:\n    if y:\n\n\t\treturn  1 \n. |
      | signs of markup | Repeat this exactly: a < b, <b>bold</b>, [1], {x}, data: [DONE]  |

  Scenario Outline: A limit that falls inside an emoji cuts both ways alike
    Given the token limit is <limit>
    When I ask "Repeat: 🦊🐙🦋🐢🦉🐝🦀🐬🦜🐌🦔🐳🦩🐞🦦🐧🦊🐙🦋🐢"
    Then the reply is the same streamed and not

    Examples:
      | limit |
      | 16    |
      | 17    |

  @chat @completions @apps
  Scenario: A stream works without usage
    Given the request field "stream_options" is left out
    When I ask "Say OK."
    Then the model's answer comes through

  @gemini @apps
  Scenario: A stream can be a JSON array
    Given the query parameter "alt" is left out
    When I ask "Say OK."
    Then the model's answer comes through

  Scenario: A stream ends promptly
    Clients that read to the end of the body wait for as long as it stays open.
    When I ask "Say OK."
    Then the stream ends promptly after its last event

  Scenario: Tokens arrive as they are generated
    If a server or a proxy holds them back, users stare at an empty screen until the whole answer is done.
    Given the token limit is 64
    When I ask "Write a story of at least 600 words."
    Then the tokens arrive as they are generated

  Scenario: Tokens arrive as they are generated when tools are offered
    Some servers hold all text back in case it turns out to be a call, so agents show nothing until the end.
    Given the model may call the tool "get_time"
    And the token limit is 64
    When I ask "Use no tool. Write a story of at least 600 words."
    Then the tokens arrive as they are generated

  Scenario: Tokens arrive as they are generated when gzip is accepted
    Every SDK accepts it, and a proxy that compresses may wait for a full block.
    Given my requests have "gzip accepted"
    And the token limit is 64
    When I ask "Write a story of at least 600 words."
    Then the tokens arrive as they are generated

  @should @apps
  Scenario: Tokens arrive as they are generated under a schema
    Apps show the object while it is being written.
    Given the answer must be JSON with:
      | field | type   |
      | story | string |
    And the token limit is 64
    When I ask "Write a story of at least 600 words."
    Then the tokens arrive as they are generated
