@traits @if-offered @allure.label.epic:Conversations @critical
Feature: Request settings
  Requests are served with the settings that real clients send.

  Scenario Outline: A request with <trait> is served
    Given answers are as repeatable as the server allows
    And the token limit is 16
    Then a request with "<trait>" is served

    @streamed
    Examples:
      | trait          |
      | top-p sampling |

    @streamed @chat @responses @messages @gemini @code-assist
    Examples:
      | trait                      |
      | settings at their defaults |
      | reasoning switched off     |

    @streamed @chat @completions @responses @messages
    Examples:
      | trait         |
      | the user's id |

    @streamed @chat @responses @gemini @code-assist
    Examples:
      | trait          |
      | no token limit |

    @streamed @gemini @code-assist
    Examples:
      | trait                     |
      | field names in snake case |

    @streamed @messages
    Examples:
      | trait                  |
      | cache marks            |
      | a cache mark on a tool |

    @streamed @responses
    Examples:
      | trait    |
      | metadata |

    @should @streamed @chat @responses @messages
    Examples:
      | trait                    |
      | a limit of 32,000 tokens |
      | a service tier           |

    @should @streamed @messages @gemini @code-assist
    Examples:
      | trait          |
      | top-k sampling |

    @should @streamed @chat @completions
    Examples:
      | trait     |
      | penalties |

    @should @streamed @chat @responses
    Examples:
      | trait                    |
      | null for unused settings |
      | storage switched off     |
      | a prompt cache key       |

    @should @streamed @gemini @code-assist
    Examples:
      | trait                               |
      | safety settings                     |
      | a thinking level                    |
      | a thinking budget left to the model |

    @should @streamed @messages
    Examples:
      | trait                      |
      | a long user id in JSON     |
      | adaptive thinking          |
      | thinking that is not shown |
      | an effort                  |
      | context management         |
      | a thread                   |
      | automatic caching          |

    @should @streamed @responses
    Examples:
      | trait                   |
      | a client's own metadata |
      | low verbosity           |
      | a reasoning summary     |
      | encrypted reasoning     |
