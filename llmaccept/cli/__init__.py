"""The `llmaccept` command. Its modules take options, and print or save results. They judge nothing.

Each is imported only when its command runs, so that `--help` is quick.
"""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from llmaccept.cli.command import Command
from llmaccept.quantities import Seconds, token_count

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
PATH, POSITIVE = click.Path(path_type=Path), click.IntRange(min=1)


class _Finite(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not math.isfinite(number := super().convert(value, param, ctx)):
            self.fail(f"{value} is not a number.", param, ctx)
        return number


ABOVE_ZERO = _Finite(min=0.001)


def _seconds(text: str) -> float:
    if not (seconds := Seconds.parse(text)):
        raise ValueError("it must be above 0")
    return seconds


def _shard(text: str) -> tuple[int, int]:
    index, _, count = text.partition("/")
    if not (index.strip().isdecimal() and count.strip().isdecimal() and 1 <= int(index) <= int(count)):
        raise ValueError("write I/N, with I from 1 to N, such as 2/3")
    return int(index), int(count)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "show_default": True, "max_content_width": 110})
@click.version_option(package_name="llmaccept")
def main() -> None:
    """Find out whether real clients will work with an LLM server, what broke, and whether it got slower.

    Exit status: 0 accepted or clean, 1 not accepted or errors found, 2 could not run.
    """


def _command(name: str, description: str, *parameters: Decorator) -> None:
    def declared() -> None: ...

    command: Callable[..., Any] = declared
    for parameter in reversed(parameters):
        command = parameter(command)
    main.command(name, Command, help=description)(command)


option = click.option
_TARGET = option("--target", type=PATH, metavar="FILE", help="A YAML file that describes the server.")
_KEY = option("--api-key-env", metavar="VAR", help="The variable that holds the key.  [default: LLMACCEPT_API_KEY]")
_SERVER = (
    _TARGET,
    option("--url", metavar="URL", help="The server's address; LLMACCEPT_URL stands in. With none, the mock starts."),
    option("--model", metavar="NAME", help="Needed if the server lists several."),
    option(
        "--api",
        "apis",
        multiple=True,
        metavar="NAME",
        help="chat, completions, responses, messages, gemini or code-assist. Repeatable.",
    ),
    _KEY,
)
_OUT = option("--out", type=PATH, default="reports", metavar="DIR", help="Where the results go.")
_NO_ALLURE = option("--no-allure", is_flag=True, help="Write Allure's results, but not its page.")
_JSON = option("--json", "as_json", is_flag=True, help="Print JSON.")

_command(
    "run",
    "Run scenarios, and write the reports.\n\nPATHS are feature files, folders or FILE:LINE. The default is the "
    "built-in catalogue, and any folders that the target lists.",
    click.argument("paths", nargs=-1),
    *_SERVER,
    option(
        "--upstream", metavar="[HOST:]PORT", help="Serve the mock there, for a gateway that routes the model to it."
    ),
    option("--tags", "-t", multiple=True, metavar="EXPR", help='Such as "@smoke" or "@tools and not @latency".'),
    option(
        "--client",
        "clients",
        multiple=True,
        metavar="ID",
        help="Run what it needs, and fail unless it works, such as codex. Repeatable.",
    ),
    option("--strict", is_flag=True, help="Fail on warnings too."),
    option("--token-ceiling", type=token_count, metavar="N", help="Stop before the run can spend more tokens."),
    option(
        "--jobs",
        type=click.IntRange(1, 256),
        metavar="N",
        help="Scenarios at once.  [default: as many as the server serves, up to 16]",
    ),
    option("--shard", type=_shard, metavar="I/N", help="Run one of N parts. The last has the latency scenarios."),
    _OUT,
    _NO_ALLURE,
    option("--fault", metavar="NAME", help="Give the bundled mock a fault, to see what a failure looks like."),
    option("--show", is_flag=True, help="Print each request and reply."),
    option("--rerun-failed", is_flag=True, help="Repeat what failed in the last run."),
    option("--dry-run", is_flag=True, help="Check the files, and list what would run and its cost. Sends nothing."),
)
_command(
    "init",
    "Probe a server, and write a target and a first feature.",
    *_SERVER,
    option("--out", type=PATH, default=".", metavar="DIR", help="Where target.yaml and my-features/ go."),
)
_command(
    "load",
    "Measure latency and throughput under load.\n\nIt uses the server's first API, or each --api in turn.",
    *_SERVER,
    option(
        "--concurrency",
        type=click.IntRange(1, 10_000),
        metavar="N",
        help="Users. With --rate, the most in flight; with --find-capacity, the bound.  [default: 1; 10,000; 512]",
    ),
    option("--requests", type=POSITIVE, metavar="N", help="How many to send.  [default: 20, or one a user]"),
    option("--duration", type=_seconds, metavar="TIME", help='Start requests for this long, such as "30 s".'),
    option("--rate", type=ABOVE_ZERO, metavar="N", help="Requests a second, in place of a number of users."),
    option(
        "--find-capacity",
        is_flag=True,
        help="Find the most users that keep each --budget, or from --rate the highest rate.",
    ),
    option("--poisson", is_flag=True, help="With --rate, arrive at random and not evenly."),
    option("--max-tokens", type=POSITIVE, default=64, metavar="N", help="The limit of each reply."),
    option("--prompts", type=PATH, metavar="FILE", help="One prompt a line, as text or as JSON lines."),
    option("--prompt-tokens", type=click.IntRange(1, 10_000_000), metavar="N", help="Make prompts about this long."),
    option(
        "--shared-prefix",
        type=click.IntRange(1, 10_000_000),
        metavar="N",
        help="Give all a system prompt of about N tokens.",
    ),
    option("--turns", type=click.IntRange(1, 1000), default=1, metavar="N", help="Questions in each conversation."),
    option("--warm-up", type=click.IntRange(min=0), default=0, metavar="N", help="Requests to send first, unmeasured."),
    option(
        "--budget",
        "budgets",
        multiple=True,
        metavar="FIGURE=TIME",
        help="For the p95 of ttft, tpot, gap or total, as in ttft=500ms. Repeatable.",
    ),
    option("--no-stream", is_flag=True, help="Ask for unstreamed replies."),
    option("--reuse-connections", is_flag=True, help="Keep connections open between requests."),
    option(
        "--token-ids", type=click.Choice(["vllm", "llama.cpp", "sglang"]), help="Ask this kind of server for token ids."
    ),
    option(
        "--tokenizer", metavar="NAME", help="A tokenizer.json or a Hugging Face name, for servers that give no counts."
    ),
    option("--timeout", type=_seconds, metavar="TIME", help="For each request, and for any silence in it."),
    option("--save-exchanges", type=PATH, metavar="DIR", help="Save every exchange as a file."),
    _OUT,
    _JSON,
)
_command(
    "watch",
    "Stand between a real client and its server, and judge what passes.\n\nCtrl-C ends it, and writes the summary.",
    option("--url", required=True, metavar="URL", help="The server's address. Nothing is sent anywhere else."),
    option("--port", type=click.IntRange(0, 65535), default=8082, metavar="N", help="On loopback. 0 takes a free one."),
    option("--out", type=PATH, default="reports/watch", metavar="DIR", help="Where the exchanges and the summary go."),
    option(
        "--all", "save_all", is_flag=True, help="Save every exchange, and not only those with a finding or an error."
    ),
    option("--max-mb", type=ABOVE_ZERO, default=200, metavar="N", help="Save no more once the folder holds this much."),
)
_command(
    "check",
    "Judge saved exchanges, offline.\n\nFILES are exchange files, HAR files, folders of those, or the output of curl.",
    click.argument("files", nargs=-1, required=True, type=PATH),
    option("--strict", is_flag=True, help="Exit with 1 on warnings too."),
    _JSON,
)
_command(
    "replay",
    "Send a captured payload again, and judge each reply.",
    option("--payload", required=True, type=PATH, metavar="FILE", help="A request body, a saved exchange or a HAR."),
    option("--entry", type=POSITIVE, metavar="N", help="Of a HAR file.  [default: the last that failed, or the last]"),
    option("--url", required=True, metavar="URL", help="The full endpoint, such as http://host:8000/v1/messages."),
    option("--api-key", metavar="KEY", help="The key itself. Other users of the machine can see it."),
    _KEY,
    option("--output-dir", type=PATH, default="reports/replay", metavar="DIR", help="Where each run's files go."),
    option("--repeat", type=POSITIVE, default=1, metavar="N", help="How many runs."),
    option("--concurrency", type=click.IntRange(1, 10_000), default=1, metavar="N", help="How many at once."),
    option("--stagger-s", type=_Finite(min=0), default=0.0, metavar="S", help="Seconds between starts."),
    option("--timeout-s", type=ABOVE_ZERO, default=1800.0, metavar="S", help="Seconds for each run."),
    option("--model", metavar="NAME", help="In place of the payload's own, as are the next four."),
    option("--max-tokens", type=int, metavar="N"),
    option("--temperature", type=float, metavar="X"),
    option("--top-p", type=float, metavar="X"),
    option("--stream/--no-stream", default=None),
    option("--shrink", is_flag=True, help="Find the smallest request that fails in the same way."),
    option(
        "--max-requests", type=POSITIVE, metavar="N", help="The most that --shrink sends.  [default: 60 × --repeat]"
    ),
)
_command(
    "report",
    "Merge shards, or build a run's reports again.",
    click.argument("folders", nargs=-1, required=True, type=PATH),
    _OUT,
    _NO_ALLURE,
)
_command(
    "known",
    "Add the last run's failures to a target, as known failures.",
    option("--target", required=True, type=PATH, metavar="FILE", help="The file to add them to."),
    option("--out", type=PATH, default="reports", metavar="DIR", help="Where that run's results are."),
    option("--reason", metavar="TEXT", help="Why they are accepted.  [default: the date]"),
)
_command(
    "mock",
    "Serve the mock of all six APIs.",
    option("--port", type=click.IntRange(0, 65535), default=8081, metavar="N", help="0 takes any that is free."),
    option("--host", default="127.0.0.1", help="The address to listen on."),
    option("--api-key", metavar="KEY", help="Demand this key."),
    option("--script", type=PATH, metavar="FILE", help="A YAML file of answers, errors and pace."),
    option("--fault", metavar="NAME", help="Be wrong in this way."),
    option("--faults", "list_faults", is_flag=True, help="List the faults, and exit."),
    option("--context-size", type=POSITIVE, default=262_144, metavar="N", help="Refuse longer prompts."),
    option("--cert", type=PATH, metavar="FILE", help="Serve TLS with this certificate."),
    option("--key", type=PATH, metavar="FILE", help="The certificate's private key."),
    option("--until-stdin-closes", is_flag=True, hidden=True),
)
_command(
    "steps",
    "List the steps, each with an example.\n\nWith PATHS of features, their own steps too.",
    click.argument("paths", nargs=-1),
    option("--markdown", is_flag=True, hidden=True),
)
_command(
    "rules", "List the rules that every exchange is held to.", _JSON, option("--markdown", is_flag=True, hidden=True)
)
