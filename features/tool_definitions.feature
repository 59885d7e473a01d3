@traits @if-offered @allure.label.epic:Agents @critical
Feature: Tool definitions
  Requests are served with the tools and schemas that real clients offer.

  Scenario Outline: A request with <trait> is served
    Given answers are as repeatable as the server allows
    And the token limit is 16
    Then a request with "<trait>" is served

    @streamed @chat @responses @messages @gemini @code-assist
    Examples:
      | trait                             |
      | the tool choice left to the model |
      | forty tools                       |
      | described parameters              |
      | a schema that names its dialect   |
      | titles and defaults in a schema   |
      | references in a schema            |
      | an optional parameter as anyOf    |
      | bounds in a schema                |

    @streamed @chat @responses @messages
    Examples:
      | trait                        |
      | a tool without a description |

    @streamed @gemini @code-assist
    Examples:
      | trait                          |
      | upper-case types               |
      | schemas under snake-case names |

    @should @streamed @chat @responses @messages @gemini @code-assist
    Examples:
      | trait                              |
      | a schema without properties        |
      | a recursive schema                 |
      | a list of types in a schema        |
      | oneOf, allOf and const in a schema |
      | an enum of numbers                 |
      | formats in a schema                |
      | a large bound on a length          |
      | patterns in a schema               |
      | parameters of any type             |
      | parameters named like keywords     |

    @should @streamed @chat @responses @gemini @code-assist
    Examples:
      | trait                     |
      | a tool without parameters |

    @should @streamed @responses @messages @gemini @code-assist
    Examples:
      | trait                     |
      | the provider's web search |

    @should @streamed @chat @responses @messages
    Examples:
      | trait                           |
      | an empty list of tools          |
      | a schema without a type         |
      | a lookahead in a pattern        |
      | a union at the root of a schema |

    @should @streamed @messages @gemini @code-assist
    Examples:
      | trait               |
      | a tuple in a schema |

    @should @streamed @chat @responses
    Examples:
      | trait                            |
      | parallel calls allowed           |
      | a tool whose description is null |
      | an empty schema                  |

    @should @streamed @gemini @code-assist
    Examples:
      | trait           |
      | validated calls |

    @should @streamed @messages
    Examples:
      | trait                              |
      | a deferred tool                    |
      | eager streaming of arguments       |
      | a Unicode class in a pattern       |
      | an array without items in a schema |
      | a tool added in mid-conversation   |

    @should @streamed @responses
    Examples:
      | trait                           |
      | a free-form tool                |
      | a free-form tool with a grammar |
      | a namespace of tools            |
      | a tool search                   |
      | a tool choice but no tools      |
      | tools as an input item          |
