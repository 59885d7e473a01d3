"""A secret is hidden however it is spelled, and evidence stays usable."""

import base64
import html
import json
from urllib.parse import quote

import pytest

from llmaccept.targets.mask import Mask
from tests.exchanges import sample
from tests.tools import ASK, command, everything_written, feature, http, raw_server, run, write

SECRET = "sk-Zq7+Xw2/Lm9=Tb4&Rk8vN3pHd6"
SPELLINGS = {
    "json escapes": lambda text: "".join(c if c.isalnum() else f"\\u{ord(c):04X}" for c in text),
    "json escapes, quoted again": lambda text: "".join(c if c.isalnum() else f"\\\\u{ord(c):04x}" for c in text),
    "escaped slash": lambda text: text.replace("/", "\\/"),
    "lower-case percent": lambda text: "".join(c if c.isalnum() else f"%{ord(c):02x}" for c in text),
    "percent, twice": lambda text: quote(quote(text, safe=""), safe=""),
    "named entities": lambda text: html.escape(text).replace("+", "&plus;").replace("/", "&sol;"),
    "numbered entities": lambda text: "".join(f"&#{ord(c)};" for c in text),
    "entities in go's json": lambda text: "".join(c if c.isalnum() else f"\\u0026#x{ord(c):x};" for c in text),
    "base64": lambda text: base64.b64encode(text.encode()).decode(),
    "base64 after a user": lambda text: base64.b64encode(f"api:{text}".encode()).decode(),
    "url-safe base64": lambda text: base64.urlsafe_b64encode(f"user:{text}".encode()).decode(),
    "hex": lambda text: text.encode().hex().upper(),
    "hex in pairs": lambda text: text.encode().hex(" "),
    "less its end": lambda text: text[:-3],
    "eight characters": lambda text: text[9:17],
}


def masking(secret):
    mask = Mask()
    mask.add_secret(secret)
    return mask


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_secret_is_hidden_in(spelling):
    spelled = SPELLINGS[spelling](SECRET)
    body = f'{{"error": "Bad key {spelled}, sorry\\n", "n": 1}}'.encode()
    masked = masking(SECRET).data(body)
    for shown in (masked.decode(), masking(SECRET).text(body.decode())):
        assert not any(spelled[at : at + 8] in shown for at in range(len(spelled) - 7))
    assert len(masked) == len(body) and json.loads(masked)["error"].endswith(", sorry\n")


@pytest.mark.parametrize(
    "text",
    [
        '{"required": ["password"], "max_tokens": 5, "properties": {"password": {"type": "string"}}}',
        '{"token": "sea", "eos_token": "</s>", "prompt_cache_key": "chat-7", "signature": "c2ln"}',
        "A key is required.",
    ],
)
def test_plain_words_and_other_fields_are_left_alone(text):
    assert masking("sk-no-key-required").data(text.encode()) == text.encode()


@pytest.mark.parametrize(
    "text",
    [
        '{"api_key": "HIDDEN"}',
        '{"aws_secret_access_key":"HIDDEN"}',
        '{"message": "got {\\"accessToken\\": \\"HIDDEN\\"}"}',
        "{\"message\": \"got {'x-api-key': 'HIDDEN'}\"}",
    ],
)
def test_a_field_that_names_a_credential_is_hidden_whoever_wrote_it(text):
    assert Mask().data(text.encode()).decode() == text.replace("HIDDEN", "******")


def test_a_passphrase_less_its_end_is_hidden():
    assert "horse" not in masking("correct-horse-battery").text("got correct-horse-batt")


def echo(connection, head, body):
    said = f"{head} {body.decode().replace('key', 'word')} {base64.b64encode(head.encode()).decode()}"
    connection.sendall(http({"error": {"message": said}}, 500))


def test_credentials_in_a_body_or_a_query_are_hidden(tmp_path):
    secrets = ["bodyV4lue9", "queryV4lue8", "payloadV4lue7", "stepV4lue6"]
    payload = {"model": "big", "messages": [{"role": "user", "content": "Hi"}], "api_key": secrets[2]}
    write(tmp_path / "p.json", json.dumps(payload))
    own = feature(tmp_path, f'Given the request field "auth.client_secret" is "{secrets[3]}"\nWhen I replay "p.json"')
    with raw_server(echo) as url:
        settings = f"body: {{api_key: {secrets[0]}}}\nquery: {{subscription: {secrets[1]}}}"
        target = write(tmp_path / "t.yaml", f"url: {url}\nmodel: big\napis: chat\n{settings}")
        shown = [
            run(tmp_path, own, feature(tmp_path, ASK, name="b.feature"), "--target", target, "--show"),
            command("replay", "--payload", "p.json", "--url", f"{url}/v1/chat/completions", cwd=tmp_path),
        ]
    written = everything_written(tmp_path / "reports") + "".join(done.output for done in shown)
    assert "subscription=" in written and [secret for secret in secrets if secret in written] == []


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_common_word_in_a_header_is_no_secret(tmp_path, provider):
    answer = http(sample(stream=False, says={"text": f"I am from {provider}"}).exchange.response.body)
    with raw_server(lambda connection, *_: connection.sendall(answer)) as url:
        settings = f"url: {url}\nmodel: big\napis: chat\nheaders: {{x-portkey-provider: {provider}}}"
        own = feature(tmp_path, 'When I ask "Who?"\nThen the answer is "Me"', "@once")
        done = run(tmp_path, own, "--target", write(tmp_path / "t.yaml", settings))
    assert f"I am from {provider}" in done.scenarios[0]["reason"]


@pytest.mark.parametrize(
    ("settings", "arguments"),
    [
        ("headers: {x-api-key:SEKRET123456}", []),
        ("headers: {Authorization Bearer SEKRET123456: x}", []),
        ("headers:\n  x-api-key: *SEKRET123456", []),
        ("body:\n  api_key: !SEKRET123456", []),
        ("api_key_env: SEKRET123456", []),
        ("", ["http://bob:SEKRET123456@example.invalid"]),
    ],
)
def test_a_typo_around_a_secret_does_not_show_it(tmp_path, open_mock, settings, arguments):
    done = run(tmp_path, "--target", write(tmp_path / "t.yaml", f"url: {open_mock}\n{settings}"), *arguments)
    assert done.returncode == 2 and "SEKRET" not in done.output + everything_written(tmp_path / "reports")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_a_secret_is_hidden_in_utf_16(encoding):
    page = f"Bad key {SECRET}.".encode(encoding)
    assert b"Xw2" not in masking(SECRET).data(page).replace(b"\0", b"")
    assert "w" not in masking(SECRET).text(json.dumps(page.decode()))


def test_a_placeholder_for_a_key_spoils_no_evidence():
    assert masking("null").data(b'{"content": null}') == b'{"content": null}'
