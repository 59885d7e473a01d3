"""Every command, on small inputs and on large ones.

python benchmarks/commands.py [check] [run] [others] [verdict] [one_slot]
"""

import json
import os
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from harness import LLMACCEPT, Cost, measured, mock

from llmaccept import filler
from llmaccept.wire.apis import APIS
from llmaccept.wire.model.exchange import Exchange, Response, Stamps, encode_exchange
from llmaccept.wire.model.parts import Text
from llmaccept.wire.model.prompt import Prompt, Turn
from llmaccept.wire.model.reply import Choice, Reply, Usage

ROOT = Path(__file__).parents[1]
KEY = "sk-bench-5c1e7a93d2"


def timed(title: str, folder: Path, *arguments: object, program: tuple[str, ...] = LLMACCEPT) -> Cost:
    cost = measured(*program, *arguments, cwd=folder)
    print(f"{title:58}{cost.seconds:7.2f} s", flush=True)
    return cost


def saved_stream(name: str, pieces: list[str], tokens: int, read_size: int) -> bytes:
    api, prompt = APIS[name], Prompt(model="m", turns=[Turn("user", "Hi")], stream=True, max_tokens=10**7)
    reply = Reply("id", "m", [Choice([Text("".join(pieces))], finish="stop")], Usage(5, tokens))
    events = api.encode_stream(prompt, reply, lambda text: pieces if text else [])
    body = b"".join(data for data, _ in api.framing_for(api.encode_request(prompt)).encode(events))
    stamps = Stamps(0, [(end, min(end, len(body))) for end in range(read_size, len(body) + read_size, read_size)])
    return encode_exchange(
        Exchange(api.encode_request(prompt), Response(200, [("content-type", "text/event-stream")], body), stamps)
    )


def check(folder: Path) -> None:
    for name, count in [*((name, 100_000) for name in APIS), ("chat", 400_000)]:
        pieces = [f" {word}" for word in filler.words(count).split()]
        (folder / "x.json").write_bytes(saved_stream(name, pieces, count, 200))
        timed(f"check, {count:,} events on {name}", folder, "check", "x.json")
    for megabytes in (5, 20):
        words = megabytes * 180_000
        (folder / "x.json").write_bytes(saved_stream("chat", [filler.words(words)], words, 100))
        timed(f"check, one {megabytes} MB event in 100-byte reads", folder, "check", "x.json")
    (folder / "many").mkdir()
    for count in (1000, 10_000):
        for number in range(count):
            pieces = [f" {word}" for word in filler.words(30, number).split()]
            (folder / "many" / f"{number}.json").write_bytes(saved_stream(list(APIS)[number % 6], pieces, 30, 200))
        timed(f"check, {count:,} files", folder, "check", "--json", "many")


def run(folder: Path) -> None:
    timed("run, the catalogue", folder, "run", "--no-allure")
    timed("behave, the catalogue", ROOT, "-D", f"out={folder}/plain", program=(sys.executable, "-m", "behave"))
    timed("report, the catalogue, with the Allure page", folder, "report", "reports")
    (history,) = (folder / "reports" / "history").glob("*.json")
    (night,) = json.loads(history.read_text())["nights"]
    past = [{**night, "id": str(n), "started": n, "outcomes": night["outcomes"] if n > 996 else {}} for n in range(999)]
    history.write_text(json.dumps({"format": 1, "nights": past}))
    timed("report, the catalogue, after 1,000 nights", folder, "report", "reports", "--no-allure")
    scenario = '  Scenario: Number {0}\n    Given the token limit is 16\n    When I ask "Say {0}"\n'
    scenario += '    Then the answer contains "{0}"\n'
    (folder / "script.yaml").write_text("rate: 0")
    with mock("--script", folder / "script.yaml") as (url, _):
        costs = []
        for count in (500, 5000):
            (folder / "own.feature").write_text("Feature: Many\n" + "".join(map(scenario.format, range(count // 2))))
            own = ("run", "own.feature", "--url", url, "--api", "chat", "--no-allure", "--out", count)
            costs.append(timed(f"run, {count:,} scenarios", folder, *own))
        print(f"  which is {(costs[1].cpu - costs[0].cpu) / 4.5:.1f} ms of CPU for each scenario")
        timed("run --dry-run, 5,000 scenarios", folder, *own, "--dry-run")
        timed("report, 5,000 scenarios", folder, "report", 5000, "--out", "merged", "--no-allure")
        shutil.copytree(ROOT / "steps", folder / "steps")
        shutil.copy(ROOT / "environment.py", folder)
        plain = ("own.feature", "-D", f"url={url}", "-D", "api=chat", "-f", "progress")
        timed("behave, 5,000 scenarios", folder, *plain, program=(sys.executable, "-m", "behave"))


def others(folder: Path) -> None:
    for arguments in (["--help"], ["rules"], ["steps"]):
        timed(arguments[0], folder, *arguments)
    megabyte = filler.words(180_000)
    with mock() as (url, _):
        timed("init", folder, "init", "--url", url)
        timed("load, the defaults", folder, "load", "--url", url)
        timed("load, 20 prompts of 1 MB", folder, "load", "--url", url, "--prompt-tokens", 180_000)
        for size, text in (("a short prompt", "Hi"), ("a 1 MB prompt", megabyte)):
            (folder / "p.json").write_text(json.dumps({"messages": [{"role": "user", "content": text}]}))
            timed(f"replay, {size}", folder, "replay", "--payload", "p.json", "--url", f"{url}/v1/chat/completions")
        (folder / "big.feature").write_text(f'Feature: Big\n  Scenario: Big\n    When I ask "{megabyte}"\n')
        timed("run, a 1 MB prompt on 10 APIs and modes", folder, "run", "big.feature", "--url", url, "--no-allure")


def verdict(folder: Path) -> None:
    """At a GPU's pace. With one at a time, a run takes the sum of its scenarios' times."""
    (folder / "script.yaml").write_text("first_token: 200 ms\nrate: 50")
    os.environ["LLMACCEPT_API_KEY"] = KEY
    with mock("--script", folder / "script.yaml", "--api-key", KEY) as (url, _):
        for tags in ("@smoke", "not @latency", "@latency"):
            timed(f"run at a GPU's pace, {tags}", folder, "run", "--url", url, "--no-allure", "--tags", tags)
            results = json.loads((folder / "reports/results.json").read_text())["results"]
            counts = dict(Counter(each["outcome"] for each in results))
            print(f"  {counts}, which took {sum(each.get('seconds', 0) for each in results):.0f} s in all")


def one_slot(folder: Path) -> None:
    (folder / "script.yaml").write_text("slots: 1\nfirst_token: 30 ms\nrate: 0")
    outcomes = []
    with mock("--script", folder / "script.yaml") as (url, _):
        for jobs in ((), ("--jobs", 1)):
            part = ("run", "--url", url, "--no-allure", "--api", "chat", "--tags", "not @latency", *jobs)
            timed(f"run on one slot, {'--jobs 1' if jobs else 'by default'}", folder, *part)
            results = json.loads((folder / "reports/results.json").read_text())["results"]
            outcomes.append({each["position"]: each["outcome"] for each in results})
    print(f"  {len(outcomes[0])} outcomes, which {'are the same' if outcomes[0] == outcomes[1] else 'DIFFER'}")


if __name__ == "__main__":
    for part in (check, run, others, verdict, one_slot):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))
