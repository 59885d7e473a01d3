"""Shards merged into one run."""

import hashlib
from pathlib import Path

from msgspec.structs import replace

from llmaccept.errors import CannotRun
from llmaccept.report.allure import RUN_FILES
from llmaccept.report.folder import Folder
from llmaccept.targets.gaps import API_ITSELF, Probe
from llmaccept.userfiles import read_json
from llmaccept.verdict.history import history_path
from llmaccept.verdict.results import Run

_MUST_AGREE = {
    **{name: name for name in ("target", "model", "suite", "selection")},
    "shard_count": "number of shards",
    "strict": "use of --strict",
    "known": "known failures",
    "clients": "clients",
    "block_on_slowdown": "block_on_slowdown",
    "address_digest": "server's address",
    "scenarios_digest": "scenarios",
}
_LONGEST_SPAN = 20 * 3600  # shards that began further apart belong to different nights


def merge_into(folder: Folder, paths: list[Path]) -> Run:
    """A source without results counts as a missing shard, so that a job that died cannot pass unseen."""
    sources = list({path.resolve(): Folder(path) for path in paths}.values())
    present = [source for source in sources if source.results.is_file()]
    if not present:
        raise CannotRun(f"There is no results.json in {', '.join(map(str, paths))}.")
    run = _merged([read_json(source.results, Run) for source in present])
    if len(present) < len(sources) and not run.missing_shards:
        absent = next(source for source in sources if source not in present)
        raise CannotRun(f"There is no results.json in {absent.root}.")
    others = [source for source in present if source.root.resolve() != folder.root.resolve()]
    folder.allure_page.unlink(missing_ok=True)
    folder.allure_results.mkdir(exist_ok=True)
    for source in others:
        for path in source.own_allure_files():
            if not path.name.startswith(RUN_FILES):
                folder.write(folder.allure_results / path.name, path.read_bytes())
        # Without its earlier nights, a run that was red for a loss would turn green.
        theirs, ours = history_path(source.history, run), history_path(folder.history, run)
        if theirs.is_file() and not ours.exists():
            folder.replace({ours: theirs.read_bytes()})
    return run


def _merged(runs: list[Run]) -> Run:
    if len(runs) == 1:
        return replace(runs[0], merged=True)
    # A shard that could not reach the server knows little about it.
    sound = [run for run in runs if run.finished and not run.error] or runs[:1]
    for name, title in _MUST_AGREE.items():
        if any(getattr(run, name) != getattr(sound[0], name) for run in sound):
            raise CannotRun(f"These are not shards of one run: they differ in their {title}.")
    shards = sorted(shard for run in runs for shard in run.shards or [1])
    if len(set(shards)) < len(shards):
        raise CannotRun("These are not the shards of one run: the same part of the suite is there twice.")
    started = min(run.started for run in runs)
    errors = [run.error for run in runs if run.error]
    if any(run.apis != sound[0].apis for run in sound):
        errors.append("The shards found different APIs on the server.")
    probes: dict[tuple[str, str], Probe] = {}
    for probe in (probe for run in runs for probe in run.probes):
        first = probes.setdefault((probe.api, probe.subject), probe)
        if probe.subject != API_ITSELF and _is_absent(first) != _is_absent(probe):
            errors.append(f"The shards disagree on whether the server has {probe.subject} on {probe.api}.")
    if max(run.started for run in runs) - started > _LONGEST_SPAN:
        errors.append("The shards began more than 20 hours apart, so some are from another night.")
    return replace(
        sound[0],
        id=hashlib.sha256(" ".join(sorted(run.id for run in runs)).encode()).hexdigest()[:16],
        started=started,
        seconds=max(run.started + run.seconds for run in runs) - started,
        apis=list(dict.fromkeys(api for run in runs for api in run.apis)),
        shards=shards,
        merged=True,
        planned=sum(run.planned for run in runs),
        interrupted=any(run.interrupted for run in runs),
        finished=all(run.finished for run in runs),
        write_error=next((run.write_error for run in runs if run.write_error), ""),
        error=" ".join(dict.fromkeys(errors)),
        probes=list(probes.values()),
        probe_requests=sum(run.probe_requests for run in runs),
        probe_tokens=sum(run.probe_tokens for run in runs),
        results=[result for run in runs for result in run.results],
    )


def _is_absent(probe: Probe) -> bool:
    return probe.gap is not None and not probe.gap.unproved
