@traits @if-offered @allure.label.epic:Access @critical
Feature: Headers and connections
  Requests are served with the headers that real clients send.

  Scenario Outline: A request with <trait> is served
    Given answers are as repeatable as the server allows
    And the token limit is 16
    Then a request with "<trait>" is served

    @streamed
    Examples:
      | trait                       |
      | an SDK's headers            |
      | the headers of Node's fetch |

    Examples:
      | trait                    |
      | gzip accepted            |
      | brotli and zstd accepted |

    @should @streamed
    Examples:
      | trait          |
      | a body in gzip |

    @should
    Examples:
      | trait                             |
      | a connection that was used before |

    @should @streamed @chat @responses @messages
    Examples:
      | trait              |
      | OpenCode's headers |

    @should @streamed @messages
    Examples:
      | trait                    |
      | the beta query           |
      | a beta flag              |
      | Claude Code's beta flags |
      | Claude Code's headers    |

    @should @streamed @responses
    Examples:
      | trait           |
      | a body in zstd  |
      | Codex's headers |
