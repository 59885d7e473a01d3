"""`llmaccept check`."""

import gc
import sys
from pathlib import Path

import msgspec

from llmaccept.errors import CannotRun
from llmaccept.incidents.captures import SUFFIXES, Capture, read_captures
from llmaccept.profiles.client import harm_note
from llmaccept.report.findings import described
from llmaccept.targets.mask import Mask, printable
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.shape import given


def main(files: tuple[Path, ...], strict: bool, as_json: bool) -> int:
    gc.freeze()
    paths = [file for path in files for file in (_files_in(path) if path.is_dir() else [path])]
    if not paths:
        raise CannotRun(f"There is no .json or .har file in {', '.join(map(str, files))}.")
    status = 0
    for path in paths:
        try:
            captures = read_captures(path)
        except CannotRun as error:
            captures = [Capture(None, error=f"not an exchange file. {error}")]
        for analysis, entry, reason in captures:
            if reason or analysis is None:
                print(printable(f"Error: {f'{path}, entry {entry}: {reason}.' if entry else reason}"), file=sys.stderr)
                status = 2
            else:
                _show(path, entry, analysis, as_json)
                status = max(status, any(strict or finding.level == "must" for finding in analysis.findings))
    return int(status)


def _files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix.lower() in SUFFIXES)


def _show(path: Path, entry: int | None, analysis: Analysis, as_json: bool) -> None:
    api, mask = analysis.api and analysis.api.name, Mask()
    if analysis.findings:
        mask.add_credentials(analysis.exchange.request)
    findings, consequences = (
        [described(analysis, finding, mask) for finding in each] for each in (analysis.findings, analysis.consequences)
    )
    if as_json:
        line = {"file": printable(str(path)), **given(entry=entry), "api": api, "status": analysis.status}
        print(msgspec.json.encode(line | {"findings": findings, "consequences": consequences}).decode())
        return
    status = f" (status {analysis.status})" if analysis.status else ""
    failure = f", a failed request{status}" if analysis.refusal else ""
    place = f"{path}, entry {entry}" if entry else path
    print(printable(f"{place}: {api or 'a route of no API'}{failure}{'' if findings else ', no finding'}"))
    for finding in findings:
        print("  {level:6} {rule}: {message}".format(**finding) + harm_note(finding["breaks"], finding["degrades"]))
    for finding in consequences:
        print("  and so {rule}: {message}".format(**finding))
