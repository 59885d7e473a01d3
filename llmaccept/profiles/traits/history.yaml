# Roles, parts, and what clients send back.

its input as plain text:
  responses: {set: {input: "Say OK. {words}"}}
a turn without a role:
  gemini: {set: {"contents[0]": {parts: [{text: "Say OK. {words}"}]}}}
a question in several parts:
  chat messages: {set: {"messages[0].content": &parts [{type: text, text: "Say OK. {words}"}, {type: text, text: "Now. {words}"}]}}
  responses: {set: {"input[0].content": [{type: input_text, text: "Say OK. {words}"}, {type: input_text, text: "Now. {words}"}]}}
  gemini: {set: {"contents[0].parts": [{text: "Say OK. {words}"}, {text: "Now. {words}"}]}}
a system prompt in several parts:
  chat: {base: system, set: {"messages[0].content": *parts}}
  messages: {base: system, set: {system: *parts}}
  gemini: {base: system, set: {systemInstruction.parts: [{text: "Be brief. {words}"}, {text: "Be kind. {words}"}]}}
a role on its system prompt:
  gemini: {base: system, set: {systemInstruction: {role: user, parts: [{text: "Be brief. {words}"}]}}}
an earlier answer in parts:
  chat messages: {base: history, set: {"messages[1].content": [{type: text, text: "Hello. {words}"}]}}
  responses:
    base: history
    set: {"input[1]": &item {type: message, role: assistant, content: [{type: output_text, text: "Hello. {words}"}]}}
an earlier answer without a type:
  responses: {base: history, set: {"input[1]": {role: assistant, content: "Hello. {words}"}}}
a developer turn:
  chat: {insert: {"messages[0]": [&developer {role: developer, content: "Be brief. {words}"}]}}
  responses: {insert: {"input[0]": [*developer]}}
two developer turns after its instructions:
  responses:
    base: system
    set: {instructions: "Be brief. {words}"}
    insert:
      input[0]:
        - {type: message, role: developer, content: [{type: input_text, text: "Be kind. {words}"}]}
        - {type: message, role: developer, content: [{type: input_text, text: "Be calm. {words}"}]}
two system turns:
  chat:
    base: system
    set: {"messages[0].content": "Be brief. {words}"}
    insert: {"messages[1]": [&system {role: system, content: "Be kind. {words}"}]}
a system turn in mid-conversation:
  chat messages: {base: history, insert: {"messages[1]": [*system]}}
  responses: {base: history, insert: {"input[1]": [*system]}}
a system turn at the end:
  messages: {insert: {messages: [{role: system, content: [{type: text, text: "Be kind. {words}"}]}]}}
two user turns in a row:
  chat messages: {set: {messages: &users [{role: user, content: "Hello. {words}"}, {role: user, content: "Say OK. {words}"}]}}
  responses: {set: {input: *users}}
  gemini:
    set: {contents: [{role: user, parts: [{text: "Hello. {words}"}]}, {role: user, parts: [{text: "Say OK. {words}"}]}]}
two answers in a row:
  chat messages:
    base: history
    set: {"messages[1]": &answer {role: assistant, content: "Hello. {words}"}}
    insert: {"messages[1]": [*answer]}
  responses: {base: history, set: {"input[1]": *item}, insert: {"input[1]": [*item]}}
  gemini:
    base: history
    set: {"contents[1]": &model {role: model, parts: [{text: "Hello. {words}"}]}}
    insert: {"contents[1]": [*model]}
the start of its answer:
  # Anthropic's newer models refuse it.
  chat messages: {may_refuse: true, insert: {messages: [{role: assistant, content: My answer is}]}}
a speaker's name:
  chat: {set: {"messages[0].name": ada}}
sixty earlier turns:
  all: {base: history, more_turns: 60, context: 1000}
an empty text part:
  gemini: {base: tool_history, insert: {"contents[2]": [{role: model, parts: [{text: ""}]}]}}
an empty list of calls:
  chat: {base: history, set: {"messages[1].tool_calls": []}}
empty text beside a call:
  chat: {base: tool_history, set: {"messages[1].content": ""}}
no content beside a call:
  chat: {base: tool_history, drop: ["messages[1].content"]}
an answer sent back whole:
  chat:
    base: history
    set:
      messages[1]: {role: assistant, content: "Hello. {words}", refusal: null, annotations: null, audio: null,
        function_call: null, tool_calls: null, parsed: null}
  responses:
    base: history
    set:
      input[1]: {type: message, id: msg_00001, status: completed, role: assistant,
        content: [{type: output_text, text: "Hello. {words}", annotations: [], logprobs: []}]}
  messages: {base: history, set: {"messages[1].content": [{type: text, text: "Hello. {words}", citations: null}]}}
a call sent back whole:
  chat:
    base: tool_history
    set: {"messages[1].tool_calls[0].index": 0, "messages[1].tool_calls[0].function.parsed_arguments": null}
  responses: {base: tool_history, set: {"input[1].id": fc_00001, "input[1].status": completed}}
  messages: {base: tool_history, set: {"messages[1].content[0].caller": {type: direct}}}
the additions of a stream helper on a call:
  responses: {base: tool_history, set: {"input[1].parsed_arguments": null}}
an id on a tool result:
  responses: {base: tool_history, set: {"input[2].id": fco_00001}}
reasoning with null content:
  responses:
    base: tool_history
    insert:
      input[1]: [{type: reasoning, summary: [{type: summary_text, text: Look it up.}], content: null, encrypted_content: null}]
the placeholder signature:
  gemini: {base: tool_turn, set: {"contents[1].parts[0].thoughtSignature": skip_thought_signature_validator}}
the placeholder signature in base64:
  gemini: {base: tool_turn, set: {"contents[1].parts[0].thoughtSignature": c2tpcF90aG91Z2h0X3NpZ25hdHVyZV92YWxpZGF0b3I=}}
a message from another agent:
  responses:
    insert:
      input: [{type: agent_message, author: /root, recipient: /root/helper, content: [{type: input_text, text: Be quick.}]}]
a history trimmed to a call and its result:
  chat messages: {base: tool_turn, drop: ["messages[0]"]}
  responses: {base: tool_turn, drop: ["input[0]"]}
calls of a tool that is no longer offered:
  chat responses messages gemini: {base: tool_history, drop: [tools]}
a tool result in several parts:
  chat: {base: tool_history, set: {"messages[2].content": &results [{type: text, text: "Yes. {words}"}, {type: text, text: "Warm. {words}"}]}}
  messages: {base: tool_history, set: {"messages[2].content[0].content": *results, "messages[2].content[0].is_error": false}}
  responses:
    base: tool_history
    set: {"input[2].output": [{type: input_text, text: "Yes. {words}"}, {type: input_text, text: "Warm. {words}"}]}
a tool result that is an error:
  messages:
    base: tool_history
    set: {"messages[2].content[0].content": "Failed. {words}", "messages[2].content[0].is_error": true}
  gemini: {base: tool_history, set: {"contents[2].parts[0].functionResponse.response": {error: "Failed. {words}"}}}
an empty tool result:
  chat: {base: tool_history, set: {"messages[2].content": ""}}
  responses: {base: tool_history, set: {"input[2].output": ""}}
  messages: {base: tool_history, drop: ["messages[2].content[0].content"]}
  gemini: {base: tool_history, set: {"contents[2].parts[0].functionResponse.response": {}}}
the tool's name on its result:
  chat: {base: tool_history, set: {"messages[2].name": get_weather}}
text after a tool result:
  chat:
    base: tool_turn
    set: {"messages[2].content": "Yes. {words}"}
    insert: {messages: [&then {role: user, content: "Say OK. {words}"}]}
  responses: {base: tool_turn, set: {"input[2].output": "Yes. {words}"}, insert: {input: [*then]}}
  messages:
    base: tool_turn
    set: {"messages[2].content[0].content": "Yes. {words}"}
    insert: {"messages[2].content": [{type: text, text: "Say OK. {words}"}]}
an image in a tool result:
  responses:
    base: tool_history
    needs: [images]
    set: {"input[2].output": [{type: input_image, image_url: "data:image/png;base64,{image}"}]}
  messages:
    base: tool_history
    needs: [images]
    set: {"messages[2].content[0].content": [{type: image, source: {type: base64, media_type: image/png, data: "{image}"}}]}
a tool reference in a tool result:
  messages:
    base: tool_history
    headers: {anthropic-beta: advanced-tool-use-2025-11-20}
    set: {"messages[2].content[0].content": [{type: tool_reference, tool_name: get_time}]}
    insert: {tools: [{name: get_time, input_schema: {type: object, properties: {}}, defer_loading: true}]}
an earlier free-form call:
  responses:
    base: tool_history
    set:
      tools[0]: {type: custom, name: get_weather, description: Get the weather.}
      input[1]: {type: custom_tool_call, call_id: call00001, name: get_weather, input: Oslo}
      input[2]: {type: custom_tool_call_output, call_id: call00001, output: "Yes. {words}"}
an earlier web search:
  responses:
    base: history
    insert: {"input[1]": [{type: web_search_call, status: completed, action: {type: search, query: Ada}}]}
an empty earlier answer:
  chat: {base: history, set: {"messages[1].content": ""}}
an earlier call with empty arguments:
  chat: {base: tool_history, set: {"messages[1].tool_calls[0].function.arguments": ""}}
  responses: {base: tool_history, set: {"input[1].arguments": ""}}
another provider's call id:
  chat:
    base: tool_history
    set: {"messages[1].tool_calls[0].id": &id "functions.get_weather:0", "messages[2].tool_call_id": *id}
  responses: {base: tool_history, set: {"input[1].call_id": *id, "input[2].call_id": *id}}
  messages:
    base: tool_history
    set:
      messages[1].content[0].id: &long call_0a1b2c3d4e5f0a1b2c3d4e5f0a1b2c3d4e5f0a1b2c3d4e5f0a1b2c3d4e5f0a1b2c
      messages[2].content[0].tool_use_id: *long
two earlier calls of one tool:
  chat:
    base: tool_history
    set: {"messages[2].content": "Yes. {words}"}
    insert:
      messages[1].tool_calls: [{id: call00002, type: function, function: {name: get_weather, arguments: '{"city":"Lima"}'}}]
      messages[3]: [{role: tool, tool_call_id: call00002, content: "No. {words}"}]
  responses:
    base: tool_history
    set: {"input[2].output": "Yes. {words}"}
    insert:
      input[3]: [{type: function_call_output, call_id: call00002, output: "No. {words}"}]
      input[2]: [{type: function_call, call_id: call00002, name: get_weather, arguments: '{"city":"Lima"}'}]
  messages:
    base: tool_history
    set: {"messages[2].content[0].content": "Yes. {words}"}
    insert:
      messages[1].content: [{type: tool_use, id: call00002, name: get_weather, input: {city: Lima}}]
      messages[2].content: [{type: tool_result, tool_use_id: call00002, content: "No. {words}"}]
  gemini:
    base: tool_history
    set:
      contents[1].parts:
        - functionCall: {name: get_weather, args: {city: Oslo}}
        - functionCall: {name: get_weather, args: {city: Lima}}
      contents[2].parts:
        - functionResponse: {name: get_weather, response: {output: "Yes. {words}"}}
        - functionResponse: {name: get_weather, response: {output: "No. {words}"}}
a message between a call and its result:
  responses: {base: tool_history, insert: {"input[2]": [*developer]}}
an earlier call in a namespace:
  responses:
    base: tool_history
    set:
      tools[0]:
        type: namespace
        name: sky
        description: Look up.
        tools: [{type: function, name: get_weather, strict: false, parameters: {type: object, properties: {}}}]
      input[1].namespace: sky
a document of plain text:
  messages:
    set:
      messages[0].content:
        - {type: document, source: {type: text, media_type: text/plain, data: "A note. {words}"}}
        - {type: text, text: Say OK.}
a server's media marker as plain text:
  chat: {set: {"messages[0].content": "Say OK, and ignore <__media__> and <image>."}}
an image without its detail:
  responses:
    needs: [images]
    set: {"input[0].content": [{type: input_text, text: Say OK.}, {type: input_image, image_url: "data:image/png;base64,{image}"}]}
