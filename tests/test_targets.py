"""Target files as people type them."""

import pytest

from llmaccept.errors import CannotRun
from llmaccept.targets.file import Target
from llmaccept.userfiles import read_yaml
from tests.tools import command, write

CLEAN = 'model: "qwen"\napis: [chat]\nper_api:\n  chat:\n    body: {user: "7"}\n'


@pytest.mark.parametrize(
    "typed",
    [
        CLEAN.replace("  ", "\t"),
        CLEAN.replace(": ", ":\t").replace("\n", "\t\n"),
        CLEAN.replace('"qwen"', "“qwen”").replace('"7"', "‘7’").replace("[chat]", "[„chat“]"),
    ],
)
def test_tabs_and_curly_quotes_give_the_clean_files_result(tmp_path, typed):
    assert read_yaml(write(tmp_path / "a.yaml", typed), Target) == read_yaml(write(tmp_path / "b.yaml", CLEAN), Target)


BOMB = "body:\n  a0: &a0 [x, x]\n" + "".join(f"  a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 21))


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        (CLEAN.replace("    body", "\tbody"), "t.yaml:5: this line is indented with a tab"),
        ("drop: [“a, b”]", "t.yaml:1: YAML does not know curly quotes"),
        ("body:\n  a:\n    user: 1\n    user: 2", 't.yaml:4: "user" is given twice'),
        (BOMB, "aliases stand for more than the limit"),
        ("body: &loop {a: *loop}", "an alias of itself"),
    ],
)
def test_what_is_unclear_or_too_large_is_named(tmp_path, typed, message):
    with pytest.raises(CannotRun, match=message):
        read_yaml(write(tmp_path / "t.yaml", typed), Target)


def test_a_line_can_be_appended_to_a_new_target(tmp_path, open_mock):
    command("init", "--url", open_mock, "--api", "chat", cwd=tmp_path)
    with (tmp_path / "target.yaml").open("a") as target:
        target.write("block_on_slowdown: true\n")
    assert read_yaml(tmp_path / "target.yaml", Target).block_on_slowdown
