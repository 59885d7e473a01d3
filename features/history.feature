@traits @if-offered @allure.label.epic:Conversations @critical
Feature: Roles and history
  Conversations are served in the shapes that real clients give them, and all of each reaches the model.

  Scenario Outline: A request with <trait> is served
    Given answers are as repeatable as the server allows
    And the token limit is 16
    Then a request with "<trait>" is served

    @streamed @chat @responses @messages @gemini @code-assist
    Examples:
      | trait                         |
      | a question in several parts   |
      | two user turns in a row       |
      | sixty earlier turns           |
      | an empty tool result          |
      | two earlier calls of one tool |

    @streamed @chat @messages @gemini @code-assist
    Examples:
      | trait                            |
      | a system prompt in several parts |

    @streamed @chat @responses @messages
    Examples:
      | trait                          |
      | an earlier answer in parts     |
      | an answer sent back whole      |
      | a call sent back whole         |
      | a tool result in several parts |

    @streamed @messages @gemini @code-assist
    Examples:
      | trait                          |
      | a tool result that is an error |

    @streamed @chat @messages
    Examples:
      | trait                   |
      | the start of its answer |

    @streamed @gemini @code-assist
    Examples:
      | trait                       |
      | a role on its system prompt |
      | an empty text part          |

    @streamed @chat
    Examples:
      | trait                    |
      | empty text beside a call |
      | no content beside a call |

    @streamed @responses
    Examples:
      | trait                            |
      | its input as plain text          |
      | an earlier answer without a type |

    @should @streamed @chat @responses @messages @gemini @code-assist
    Examples:
      | trait                                     |
      | two answers in a row                      |
      | calls of a tool that is no longer offered |

    @should @streamed @chat @responses @messages
    Examples:
      | trait                                      |
      | a system turn in mid-conversation          |
      | a history trimmed to a call and its result |
      | text after a tool result                   |
      | another provider's call id                 |

    @should @streamed @chat @responses
    Examples:
      | trait                                |
      | a developer turn                     |
      | an earlier call with empty arguments |

    @should @streamed @gemini @code-assist
    Examples:
      | trait                               |
      | a turn without a role               |
      | the placeholder signature           |
      | the placeholder signature in base64 |

    @should @streamed @responses @messages
    Examples:
      | trait                     |
      | an image in a tool result |

    @should @streamed @chat
    Examples:
      | trait                                 |
      | two system turns                      |
      | a speaker's name                      |
      | an empty list of calls                |
      | the tool's name on its result         |
      | an empty earlier answer               |
      | a server's media marker as plain text |

    @should @streamed @messages
    Examples:
      | trait                             |
      | a system turn at the end          |
      | a tool reference in a tool result |
      | a document of plain text          |

    @should @streamed @responses
    Examples:
      | trait                                      |
      | two developer turns after its instructions |
      | the additions of a stream helper on a call |
      | an id on a tool result                     |
      | reasoning with null content                |
      | a message from another agent               |
      | an earlier free-form call                  |
      | an earlier web search                      |
      | a message between a call and its result    |
      | an earlier call in a namespace             |
      | an image without its detail                |
