"""Requests as agents make them: every kind of part and tool, with fields that are not modelled."""

from tests.exchanges import CITY

PNG, PDF = "data:image/png;base64,aW1n", "data:application/pdf;base64,cGRm"
CACHED = {"cache_control": {"type": "ephemeral"}}
GRAMMAR = {"syntax": "regex", "definition": "[+-][a-z]{3}"}

CHAT = {
    "model": "mock-inference",
    "messages": [
        {"role": "developer", "content": [{"type": "text", "text": "Be brief.", **CACHED}]},
        {"role": "user", "name": "ada", "content": "First."},
        {
            "role": "user",
            "content": [
                {"type": "image_url", "image_url": {"url": PNG, "detail": "low"}},
                {"type": "text", "text": "Second."},
                {"type": "file", "file": {"filename": "a.pdf", "file_data": PDF}},
                {"type": "file", "file": {"file_id": "file-1"}},
                {"type": "input_audio", "input_audio": {"data": "d2F2", "format": "wav"}},
            ],
        },
        {
            "role": "assistant",
            "content": None,
            "reasoning": "Both at once.",
            "refusal": None,
            "tool_calls": [
                {
                    "id": "c1",
                    "type": "function",
                    "function": {"name": "weather", "arguments": '{ "city": "Oslo" }'},
                    "extra_content": {"google": {"thought_signature": "c2ln"}},
                },
                {"id": "c2", "type": "custom", "custom": {"name": "patch", "input": "+one"}},
            ],
        },
        {"role": "tool", "tool_call_id": "c1", "content": [{"type": "text", "text": "Rain."}]},
        {"role": "tool", "tool_call_id": "c2", "name": "patch", "content": ""},
        {"role": "system", "content": "Half of the budget is left."},
        {"role": "user", "content": "Now patch."},
    ],
    "tools": [
        {"type": "function", "function": {"name": "weather", "parameters": CITY, "strict": False}, **CACHED},
        {"type": "custom", "custom": {"name": "patch", "format": {"type": "grammar", "grammar": GRAMMAR}}},
    ],
    "max_completion_tokens": 500,
    "top_p": 0.5,
}

RESPONSES = {
    "model": "mock-inference",
    "instructions": "Be brief.",
    "input": [
        {"type": "message", "role": "developer", "content": [{"type": "input_text", "text": "Use tools."}]},
        {"role": "developer", "content": "Ask before you delete."},
        {
            "role": "user",
            "content": [
                {"type": "input_image", "file_id": "file-1", "detail": "high"},
                {"type": "input_text", "text": "First."},
                {"type": "input_file", "filename": "a.pdf", "file_data": PDF},
            ],
        },
        {"type": "reasoning", "id": "rs_1", "summary": [], "content": None, "encrypted_content": "c2ln"},
        {
            "type": "message",
            "id": "msg_1",
            "role": "assistant",
            "phase": "commentary",
            "content": [
                {"type": "output_text", "text": "One.", "annotations": []},
                {"type": "refusal", "refusal": "Not that."},
            ],
        },
        {"role": "assistant", "content": "Two."},
        {"role": "assistant", "content": "Three."},
        {"type": "web_search_call", "id": "ws_1", "status": "completed", "action": {"type": "search"}},
        {"type": "custom_tool_call", "id": "ctc_1", "call_id": "c1", "name": "patch", "input": "+one"},
        {"type": "function_call", "id": "fc_1", "call_id": "c2", "namespace": "sky", "name": "tide", "arguments": "{}"},
        {"type": "custom_tool_call_output", "call_id": "c1", "output": "Done."},
        {
            "type": "function_call_output",
            "id": "fo_1",
            "call_id": "c2",
            "output": [{"type": "input_text", "text": "High."}, {"type": "input_image", "image_url": PNG}],
        },
        {"role": "user", "content": "Now patch."},
        {"type": "additional_tools", "role": "developer", "tools": [{"type": "function", "name": "late"}]},
    ],
    "tools": [
        {"type": "function", "name": "weather", "description": None, "parameters": CITY},
        {"type": "custom", "name": "patch", "format": {"type": "grammar", **GRAMMAR}},
        {"type": "namespace", "name": "sky", "description": "Above.", "tools": [{"type": "function", "name": "tide"}]},
        {"type": "web_search", "search_context_size": "low"},
    ],
    "reasoning": {"effort": "high"},
    "text": {"verbosity": "low"},
    "store": False,
    "top_p": 0.5,
}

MESSAGES = {
    "model": "mock-inference",
    "max_tokens": 500,
    "system": [{"type": "text", "text": "Be brief."}, {"type": "text", "text": "Use tools.", **CACHED}],
    "messages": [
        {
            "role": "user",
            "content": [
                {"type": "text", "text": "First."},
                {"type": "image", "source": {"type": "url", "url": "https://example.com/a.png"}},
                {
                    "type": "document",
                    "title": "A",
                    "source": {"type": "text", "media_type": "text/plain", "data": "A."},
                },
            ],
        },
        {
            "role": "assistant",
            "content": [
                {"type": "redacted_thinking", "data": "c2ln"},
                {"type": "text", "text": "One.", "citations": None},
                {"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {"query": "rain"}},
                {"type": "web_search_tool_result", "tool_use_id": "s1", "content": []},
                {"type": "tool_use", "id": "c1", "name": "weather", "input": {"city": "Oslo"}, **CACHED},
                {"type": "text", "text": "Two."},
            ],
        },
        {
            "role": "user",
            "content": [
                {
                    "type": "tool_result",
                    "tool_use_id": "c1",
                    "is_error": True,
                    "content": [
                        {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "aW1n"}},
                        {"type": "text", "text": "No signal."},
                    ],
                },
                {"type": "text", "text": "Try later."},
            ],
        },
        {"role": "user", "content": "Now the weather."},
        {"role": "system", "content": "Half of the budget is left."},
    ],
    "tools": [
        {"type": "custom", "name": "weather", "input_schema": CITY, "defer_loading": True},
        {"type": "web_search_20250305", "name": "web_search", "max_uses": 1},
    ],
    "metadata": {"user_id": "ada"},
    "top_p": 0.5,
}

GEMINI = {
    "systemInstruction": {"role": "user", "parts": [{"text": "Be brief."}, {"text": "Use tools."}]},
    "contents": [
        {
            "role": "user",
            "parts": [
                {"inlineData": {"mimeType": "image/png", "data": "aW1n"}},
                {"text": "First."},
                {"fileData": {"mimeType": "video/mp4", "fileUri": "files/1"}, "videoMetadata": {"fps": 1}},
            ],
        },
        {"role": "model", "parts": [{"text": "In ", "thought": True}]},
        {"role": "model", "parts": [{"text": "pieces.", "thought": True}]},
        {
            "role": "model",
            "parts": [
                {"executableCode": {"language": "PYTHON", "code": "1"}},
                {"functionCall": {"id": "c1", "name": "weather", "args": {"city_name": "Oslo"}}},
                {"text": "", "thoughtSignature": "c2ln"},
            ],
        },
        {"role": "function", "parts": [{"functionResponse": {"id": "c1", "name": "weather", "response": {"mm": 3}}}]},
        {"role": "user", "parts": [{"text": "Now the weather."}]},
    ],
    "tools": [
        {"functionDeclarations": [{"name": "weather", "parameters": {"type": "OBJECT", "properties": {}}}]},
        {"googleSearch": {}},
    ],
    "generationConfig": {"maxOutputTokens": 500, "topP": 0.5, "topK": 40},
}

BODIES = {
    "chat": CHAT,
    "responses": RESPONSES,
    "messages": MESSAGES,
    "gemini": GEMINI,
    "code-assist": {"model": "mock-inference", "project": "p1", "request": GEMINI | {"sessionId": "s1"}},
}
