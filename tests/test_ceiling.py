"""No surprise on the bill."""

import re
import sys

import pytest

from tests.tools import ASK, ROOT, command, feature, proxy, run, with_summary, write

MANY = 'Given the token limit is 200\nWhen I ask "Write 300 words." 4 times'


@pytest.mark.parametrize("jobs", [1, 3])
def test_a_run_stops_before_its_ceiling_as_incomplete(tmp_path, open_mock, jobs):
    # Three requests set aside under 3,000 tokens on any API, so over half is spent in whatever order the workers go.
    own = feature(tmp_path, MANY.replace("4 times", "3 times"))
    done = run(tmp_path, own, "--url", open_mock, "--token-ceiling", "6,000", "--jobs", jobs)
    assert (done.returncode, done.summary["incomplete"]) == (1, True) and "ceiling of 6,000 tokens" in done.output
    assert 3000 < done.summary["tokens"] <= 6000 and len(done.scenarios) < 10


def test_answers_without_counts_are_charged_at_their_most(tmp_path, open_mock):
    sent = []

    def uncounted(_, body):
        sent.append(body.pop("stream_options", None))

    own = feature(tmp_path, "\n".join([MANY] * 9), "@streamed")
    target = write(tmp_path / "t.yaml", "token ceiling: 10000\napis: [chat]")
    with proxy(open_mock, uncounted) as url:
        done = run(tmp_path, own, "--url", url, "--target", target)
    assert done.summary["incomplete"] and sum(map(bool, sent)) == 8


def test_a_ceiling_leaves_out_what_has_no_bound_and_says_so(tmp_path, open_mock):
    bodies = []
    files = [ROOT / "features/settings.feature", ROOT / "features/limits.feature"]
    with proxy(open_mock, lambda _, body: bodies.append(body) if body else None) as url:
        done = run(tmp_path, *files, "--url", url, "--api", "chat", "--token-ceiling", 100_000)
    assert done.returncode == 0 and "costly requests" in done.stdout
    assert all(body.get("max_tokens", body.get("max_completion_tokens")) < 2000 for body in bodies)
    assert max(len(str(body)) for body in bodies) < 20_000


def test_plain_behave_takes_a_ceiling(tmp_path):
    arguments = ["features/tools.feature", "-D", "token_ceiling=3000", "-D", f"out={tmp_path}"]
    done = with_summary(command(*arguments, program=[sys.executable, "-m", "behave"]), tmp_path)
    assert done.returncode == 1 and done.summary["incomplete"] and 0 < done.summary["tokens"] <= 3000


@pytest.mark.parametrize("ceiling", ["0", "-1", "1.5", "many"])
def test_a_ceiling_that_is_no_count_is_refused(tmp_path, ceiling):
    done = run(tmp_path, feature(tmp_path, ASK), "--token-ceiling", ceiling)
    assert done.returncode == 2 and f'"{ceiling}" is not' in done.output


def test_a_dry_run_estimates_what_the_run_then_spends(tmp_path):
    own = feature(tmp_path, 'Given the token limit is 100\nWhen 5 users ask "Write 300 words. {400 words}" at once')
    estimate = re.search(r"About (\S+) requests and (\S+) tokens", run(tmp_path, own, "--dry-run").stdout)
    requests, tokens = (int(figure.replace(",", "")) for figure in estimate.groups())
    spent = run(tmp_path, own).summary
    assert (requests, spent["requests"]) == (60, 62) and tokens == pytest.approx(spent["tokens"], rel=0.1)


def test_a_target_that_drops_the_limit_cannot_have_a_ceiling(tmp_path, open_mock):
    target = write(tmp_path / "t.yaml", f"url: {open_mock}\napis: [chat]\ndrop: [max_tokens]\ntoken_ceiling: 9000")
    done = run(tmp_path, "--target", target)
    assert done.returncode == 2 and "needs a token limit on each request" in done.output
