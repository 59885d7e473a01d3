# Kinds of tool, and the schemas that libraries and MCP servers produce.

the tool choice left to the model:
  chat responses: {base: tools, set: {tool_choice: auto}}
  messages: {base: tools, set: {tool_choice: {type: auto}}}
  gemini: {base: tools, set: {toolConfig.functionCallingConfig.mode: AUTO}}
validated calls:
  gemini: {base: tools, set: {toolConfig.functionCallingConfig.mode: VALIDATED}}
parallel calls allowed:
  chat responses: {base: tools, set: {parallel_tool_calls: true}}
an empty list of tools:
  chat responses messages: {set: {tools: []}}
forty tools:
  all: {base: tools, more_tools: 39, context: 2000}
a free-form tool:
  responses: {base: tools, insert: {tools: [{type: custom, name: edit, description: "Edit a file. {words}"}]}}
a free-form tool with a grammar:
  responses:
    base: tools
    insert:
      tools:
        - {type: custom, name: edit, description: "Edit a file. {words}",
           format: {type: grammar, syntax: lark, definition: 'start: "edit " /[a-z]+/'}}
a namespace of tools:
  responses:
    base: tools
    insert:
      tools:
        - type: namespace
          name: files
          description: Work with files.
          tools: [{type: function, name: list, description: "List. {words}", strict: false, parameters: &none {type: object, properties: {}}}]
the provider's web search:
  responses: {base: tools, insert: {tools: [{type: web_search, external_web_access: false}]}}
  messages: {base: tools, insert: {tools: [{type: web_search_20250305, name: web_search, max_uses: 1}]}}
  gemini: {set: {tools: [{googleSearch: {}}]}}
a tool search:
  responses:
    base: tools
    insert: {tools: [{type: tool_search, execution: client, description: Find tools., parameters: *none}]}
a deferred tool:
  messages:
    base: tools
    headers: {anthropic-beta: advanced-tool-use-2025-11-20}
    insert: {tools: [{name: get_time, description: Get the time., input_schema: *none, defer_loading: true}]}
eager streaming of arguments:
  messages: {base: tools, set: {"tools[0].eager_input_streaming": true}}
a tool without a description:
  chat: {base: tools, drop: ["tools[0].function.description"]}
  responses messages: {base: tools, drop: ["tools[0].description"]}
a tool whose description is null:
  chat: {base: tools, set: {"tools[0].function.description": null}}
  responses: {base: tools, set: {"tools[0].description": null}}
a tool without parameters:
  chat: {base: tools, drop: ["tools[0].function.parameters"]}
  responses: {base: tools, set: {"tools[0].parameters": null}}
  gemini: {base: tools, set: {"tools[0].functionDeclarations[0]": {name: get_time, description: Get the time.}}}
a schema without properties:
  all: {base: tools, parameters: {type: object}}
a schema without a type:
  chat responses: {base: tools, parameters: {properties: {city: {type: string}}}}
  messages: {base: tools, may_refuse: true, parameters: {properties: {city: {type: string}}}}
an empty schema:
  chat responses: {base: tools, parameters: {}}
described parameters:
  all: {base: tools, parameters: {type: object, properties: {city: {type: string, description: "A city. {words}"}}}}
a schema that names its dialect:
  all:
    base: tools
    parameters:
      $schema: http://json-schema.org/draft-07/schema#
      type: object
      properties: {city: {type: string}}
      additionalProperties: false
titles and defaults in a schema:
  all: {base: tools, parameters: {title: Weather, type: object, properties: {days: {title: Days, type: integer, default: 1}}}}
references in a schema:
  all:
    base: tools
    parameters:
      type: object
      properties: {place: {$ref: "#/$defs/Place"}}
      $defs: {Place: {type: object, properties: {city: {type: string}}}}
a recursive schema:
  all:
    base: tools
    parameters:
      type: object
      properties: {area: {$ref: "#/$defs/Area"}}
      $defs: {Area: {type: object, properties: {parts: {type: array, items: {$ref: "#/$defs/Area"}}}}}
an optional parameter as anyOf:
  all: {base: tools, parameters: {type: object, properties: {city: {anyOf: [{type: string}, {type: "null"}], default: null}}}}
a list of types in a schema:
  all: {base: tools, parameters: {type: object, properties: {city: {type: [string, "null"]}}}}
oneOf, allOf and const in a schema:
  all:
    base: tools
    parameters:
      type: object
      properties: {unit: {oneOf: [{const: C}, {const: F}]}, city: {allOf: [{type: string}]}}
an enum of numbers:
  all: {base: tools, parameters: {type: object, properties: {days: {type: integer, enum: [1, 7]}}}}
formats in a schema:
  all:
    base: tools
    parameters:
      type: object
      properties: {page: {type: string, format: uri}, at: {type: string, format: date-time}, id: {type: string, format: uuid}}
bounds in a schema:
  all:
    base: tools
    parameters:
      type: object
      properties:
        days: {type: integer, exclusiveMinimum: 0, maximum: 9007199254740991}
        share: {type: number, minimum: 0, maximum: 1}
        cities: {type: array, maxItems: 100, items: {type: string, minLength: 1, maxLength: 200}}
a large bound on a length:
  all: {base: tools, parameters: {type: object, properties: {notes: {type: array, items: {type: string, maxLength: 524288}}}}}
patterns in a schema:
  all:
    base: tools
    parameters: {type: object, properties: {day: {type: string, pattern: '^\d{4}-\d\d$'}, code: {type: string, pattern: "[A-Z]+"}}}
parameters of any type:
  all:
    base: tools
    parameters:
      type: object
      properties:
        value: {description: Anything.}
        values: {type: array, items: {}}
        labels: {type: object, propertyNames: {type: string}, additionalProperties: true}
parameters named like keywords:
  all: {base: tools, parameters: {type: object, properties: {type: {type: string}, properties: {type: string}, -n: {type: boolean}}}}
upper-case types:
  gemini:
    base: tools
    set:
      tools[0].functionDeclarations[0]:
        name: get_weather
        description: Get the weather. {words}
        parameters: {type: OBJECT, properties: {city: {type: STRING, nullable: true}, days: {type: INTEGER}}}
schemas under snake-case names:
  gemini:
    base: tools
    set:
      tools[0].functionDeclarations[0]:
        name: get_weather
        description: Get the weather.
        parameters_json_schema: {type: object, properties: {city: {type: string, description: "A city. {words}"}}}
        response_json_schema: {type: string}
a lookahead in a pattern:
  chat responses messages:
    base: tools
    parameters: {type: object, properties: {city: {type: string, pattern: '^(?!\.)[a-z.]+$'}}}
a Unicode class in a pattern:
  # OpenAI refuses it.
  messages: {base: tools, parameters: {type: object, properties: {city: {type: string, pattern: '^[^\p{Cc}]+$'}}}}
a tuple in a schema:
  messages gemini:
    base: tools
    parameters: {type: object, properties: {at: {type: array, prefixItems: [{type: number}, {type: number}]}}}
an array without items in a schema:
  messages: {base: tools, parameters: {type: object, properties: {cities: {type: array}}}}
a union at the root of a schema:
  # OpenAI and Anthropic refuse it, but MCP servers write it.
  chat responses messages:
    base: tools
    may_refuse: true
    parameters: {type: object, oneOf: [{properties: {city: {type: string}}}, {properties: {zip: {type: string}}}]}
a tool choice but no tools:
  responses: {set: {tools: [], tool_choice: auto, parallel_tool_calls: false}}
tools as an input item:
  responses:
    needs: [tools]
    insert:
      input[0]:
        - type: additional_tools
          role: developer
          tools: [{type: function, name: list, description: "List. {words}", strict: false, parameters: *none}]
a tool added in mid-conversation:
  messages:
    base: tools
    headers: {anthropic-beta: "advanced-tool-use-2025-11-20,mid-conversation-tool-changes-2026-07-01"}
    insert:
      tools: [{name: get_time, description: Get the time., input_schema: *none, defer_loading: true}]
      messages: [{role: system, content: [{type: tool_addition, tool: {type: tool_reference, name: get_time}}]}]
