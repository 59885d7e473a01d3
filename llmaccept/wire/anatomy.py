"""Which fields of a request, on any API, cannot be taken from the object that holds them."""

# The fields by which a call and its result belong together.
ID_FIELDS = frozenset(("id", "call_id", "tool_call_id", "tool_use_id"))
# Their values cannot be shortened either.
VERBATIM_FIELDS = ID_FIELDS | frozenset(
    [
        "model",
        "role",
        "type",
        "name",
        "signature",
        "thoughtSignature",
        "thinking",
        "encrypted_content",
        "data",
        "url",
        "mimeType",
        "media_type",
    ]
)
VITAL_FIELDS = VERBATIM_FIELDS | frozenset(
    [
        "content",
        "text",
        "parts",
        "function",
        "custom",
        "arguments",
        "input",
        "output",
        "input_schema",
        "source",
        "image_url",
        "summary",
        "schema",
        "items",
        "json_schema",
        "budget_tokens",
        "functionCall",
        "functionResponse",
        "functionDeclarations",
        "response",
        "inlineData",
        "contents",
    ]
)
OWN_NAMES_FIELD = "properties"  # the names in it are the client's, and mean nothing to the API
JSON_TEXT_FIELD = "arguments"
TEXT_FIELDS = ("content", "text")
