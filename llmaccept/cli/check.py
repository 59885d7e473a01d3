"""`llmaccept check`."""

import gc
import sys
from pathlib import Path

import msgspec

from llmaccept.errors import CannotRun
from llmaccept.profiles.client import harm_note
from llmaccept.report.findings import described
from llmaccept.targets.mask import Mask, printable
from llmaccept.userfiles import read_json
from llmaccept.wire.analyze import Analysis, analyze
from llmaccept.wire.model.exchange import SavedExchange


def main(files: tuple[Path, ...], strict: bool, as_json: bool) -> int:
    gc.freeze()
    paths = [file for path in files for file in (sorted(path.rglob("*.json")) if path.is_dir() else [path])]
    if not paths:
        raise CannotRun(f"There is no .json file in {', '.join(map(str, files))}.")
    status = 0
    for path in paths:
        try:
            analysis = analyze(read_json(path, SavedExchange).opened())
        except (CannotRun, ValueError) as error:
            print(printable(f"Error: not an exchange file. {error}"), file=sys.stderr)
            status = 2
            continue
        _show(path, analysis, as_json)
        status = max(status, any(strict or finding.level == "must" for finding in analysis.findings))
    return int(status)


def _show(path: Path, analysis: Analysis, as_json: bool) -> None:
    api, mask = analysis.api and analysis.api.name, Mask()
    if analysis.findings:
        mask.add_credentials(analysis.exchange.request)
    findings, consequences = (
        [described(analysis, finding, mask) for finding in each] for each in (analysis.findings, analysis.consequences)
    )
    if as_json:
        line = {"file": printable(str(path)), "api": api, "status": analysis.status, "findings": findings}
        print(msgspec.json.encode(line | {"consequences": consequences}).decode())
        return
    failure = f", a failed request (status {analysis.status})" if analysis.refusal else ""
    print(printable(f"{path}: {api or 'a route of no API'}{failure}{'' if findings else ', no finding'}"))
    for finding in findings:
        print("  {level:6} {rule}: {message}".format(**finding) + harm_note(finding["breaks"], finding["degrades"]))
    for finding in consequences:
        print("  and so {rule}: {message}".format(**finding))
