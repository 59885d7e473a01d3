"""Writing scenarios: files as people type them, own steps, and the options that help."""

import pytest

from tests.tools import KEY, allure_results, command, feature, run, write

CHAT = ("--api", "chat")
CLEAN = """Feature: Cafés

  Scenario: A capital
    Given the mock answers "Paris, à coup sûr"
    And the token limit is 1,000
    When I ask "Capital?"
    Then the answer contains "sûr"
    And the total time is under 9 s
"""
VARIANTS = {
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "letter case": CLEAN.replace("Given the mock", "given The MOCK").replace("Then the", "THEN THE"),
    "smart quotes": CLEAN.replace(' "', " “").replace('"', "”"),
    "full stops": CLEAN.replace('"\n', '".\n').replace("9 s", "9000ms."),
    "spaces": CLEAN.replace("Given ", "Given\u00a0").replace("When I ", "When\tI  ").replace("9 s", "9\u00a0s  "),
    "blank lines": CLEAN.replace("\n", "\n \n"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_file_as_people_save_it_gives_the_same_result(tmp_path, variant):
    (tmp_path / "own.feature").write_bytes(VARIANTS[variant].encode())
    done = run(tmp_path, "own.feature", *CHAT)
    assert done.outcomes == {("A capital", "chat", False): "passed", ("A capital", "chat", True): "passed"}, done.output


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("Scenario:", "scenario:", 'own.feature:3: Gherkin would take "scenario: A capital" for description'),
        ("Scenario:", "Scenario", "own.feature:3: Gherkin would take"),
        ("Given the mock", "Givn the mock", 'Did you mean "Given"?'),
        ("Given the mock", "the mock", "Begin it with Given"),
        ("When I", "Wen I", 'own.feature:6: cannot read "Wen I ask "Capital?"". Did you mean "When"?'),
        ("Feature:", "feature:", 'Write "Feature:"'),
        (
            "answer contains",
            "answer contians",
            'own.feature:7: there is no step "the answer contians "sûr"". The nearest is: the answer contains',
        ),
        ("under 9 s", "under 9", "there is no step"),
        (' "Capital?"', ":", "own.feature:6: this step needs a value"),
        ('contains "sûr"', 'matches "("', "not a regular expression"),
        ("\n\n  Scenario", "\n  Scenario: Empty\n  Scenario", "own.feature:2: this scenario has no steps"),
        ("Scenario:", "Scenario Outline:", "no examples"),
        (
            "  Scenario: A",
            '  Scenario Outline: O\n  When I ask "<wrod>"\n  Examples:\n  | word |\n  | a |\n  Scenario: A',
            "own.feature:4: the examples have no column <wrod>",
        ),
    ],
)
def test_a_mistake_stops_the_run_with_its_file_and_line(tmp_path, old, new, complaint):
    write(tmp_path / "own.feature", CLEAN.replace(old, new, 1))
    done = command("run", "own.feature", "--dry-run", cwd=tmp_path)
    assert done.returncode == 2 and complaint in done.stderr, done.output


def test_another_encoding_is_named(tmp_path):
    (tmp_path / "own.feature").write_bytes(CLEAN.encode("cp1252"))
    assert "own.feature:1: this file is not UTF-8" in run(tmp_path, "own.feature").output


def test_each_outcome_has_its_cause(tmp_path):
    write(
        tmp_path / "mine" / "steps" / "own.py",
        """
        from behave import then
        from llmaccept.api import Conversation, expect, step

        @step("the answer has {count} vowels")
        def vowels(talk: Conversation, count: int) -> None:
            found = sum(letter in "aeiou" for letter in talk.answer)
            expect(found == count, f"{count} vowels", str(found))

        @then("a plain step divides by zero")
        def plain(context):
            return len(context.llm.answer) / 0
        """,
    )
    write(
        tmp_path / "mine" / "own.feature",
        """
        @once
        Feature: Outcomes
          Background:
            Given the mock answers "audio"
          Scenario: passed
            When I ask "Hi"
            Then the answer has 4 vowels
          Scenario: failed
            When I ask "Hi"
            Then the answer has 3 vowels
          Scenario: failed
            Given the mock fails with status 500
            When I ask "Nobody looks at this"
          @should
          Scenario: warning
            When I ask "Hi"
            Then the answer lacks "AUDIO"
          Scenario: inconclusive
            Given the mock reasons "one two three four"
            And the token limit is 2
            When I ask "Hi"
            Then the answer lacks "anything"
          Scenario: skipped
            Given I want the prompt echoed
            When I ask "Hi"
          Scenario: error
            When I ask "Hi"
            Then a plain step divides by zero
          Scenario: error
            When I ask "Hi"
            Then the model must not call a tool
          Rule: Under a rule
            Scenario: failed
              When I ask "Hi" 3 times
              Then in at least 1 of 3 replies, the answer is "video"
        """,
    )
    done = run(tmp_path, "mine")
    assert [each["name"].split()[0] for each in done.scenarios] == [each["outcome"] for each in done.scenarios]
    assert done.scenarios[1]["reason"] == "expected 3 vowels, got 4"
    assert "ZeroDivisionError at own.py:11" in done.scenarios[6]["reason"]
    statuses = sorted(result["status"] for result in allure_results(tmp_path / "reports"))
    assert statuses == [*["broken"] * 2, *["failed"] * 4, *["passed"] * 2, *["skipped"] * 2]  # and the run as a whole
    assert run(tmp_path, "mine", "--tags", "@should").returncode == 0
    assert run(tmp_path, "mine", "--tags", "@should", "--strict").returncode == 1


FALSE_CLAIMS = [
    'the answer contains "Rome"',
    'the answer lacks "paris"',
    'the answer is "Paris"',
    'the answer starts with "Paris"',
    'the answer ends with "Paris"',
    'the answer matches "^P"',
    'the answer does not match "P"',
    "the answer has at least 9 words",
    "the reasoning is not empty",
    'the error message contains "a"',
    'the JSON field "city" is "Rome"',
    'the JSON field "open" is 1',
    'the JSON field "town" exists',
    'the JSON field "city" contains "Rome"',
    'the JSON field "open" is over 0',
    'the JSON field "city" has 5 items',
    'the answer lacks "“CITY”"',
    'the response header "server" does not exist',
    'the response header "server" matches "^x"',
    "at least 1 request gets status 429",
    'the finish reason is "length"',
    "the reply has 2 choices",
    "the reply has log probabilities",
    "the reply uses at most 2 output tokens",
    'the reply calls "f"',
    "the reply makes at least 1 call",
    "the status is 400 or 422",
    "the request is refused",
    "the key is refused",
    "the server answers with an error",
    'the response header "x-none" exists',
    'the response field "object" is "list"',
    "the browser is let through",
    "the total time is under 0.001 ms",
    "the tokens per second are at least 1000000",
]


def test_every_kind_of_check_can_fail(tmp_path):
    setting = """Given the mock answers '{"city": "Paris", "open": true}'
    And the mock waits 1 ms, then sends 50 tokens a second
    When I ask "Hi\""""
    scenarios = "".join(f"  Scenario: {claim}\n    {setting}\n    Then {claim}\n" for claim in FALSE_CLAIMS)
    done = run(tmp_path, write(tmp_path / "own.feature", f"@once\nFeature: False\n{scenarios}"))
    assert {each["name"]: each["outcome"] for each in done.scenarios} == dict.fromkeys(FALSE_CLAIMS, "failed")


def test_show_rerun_and_dry_run(tmp_path):
    own = feature(tmp_path, 'When I ask "Marco"\nThen the answer contains "Marco"')
    listed = command("run", own, "--dry-run", cwd=tmp_path)
    assert "12 scenarios would run" in listed.stdout and not (tmp_path / "reports").exists()
    assert run(tmp_path, own, "--fault", "no-role").returncode == 1
    again = run(tmp_path, own, "--rerun-failed", "--show")
    assert again.outcomes == {("Mine", "chat", True): "passed"}
    assert '"content":"Marco"' in again.stdout and '< answer (stop): "Marco' in again.stdout
    nothing_left = run(tmp_path, own, "--rerun-failed")
    assert nothing_left.returncode == 2 and nothing_left.summary["accepted"]


def test_init_writes_a_target_and_a_feature_that_run(tmp_path, keyed_mock):
    key = {"MY_KEY": KEY}
    assert command("init", "--url", keyed_mock, "--api-key-env", "MY_KEY", cwd=tmp_path, env=key).returncode == 0
    assert KEY not in (tmp_path / "target.yaml").read_text()
    done = run(tmp_path, "--target", "target.yaml", "--tags", "not @allure.label.epic:*", env=key)
    assert done.returncode == 0 and {each["feature"] for each in done.scenarios} == {"Our own checks"}
    assert "is there already" in command("init", "--url", keyed_mock, cwd=tmp_path, env=key).stderr
