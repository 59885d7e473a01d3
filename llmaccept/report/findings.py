"""A finding as `check` and `replay` print it."""

from llmaccept.profiles.roster import whom_it_harms
from llmaccept.targets.mask import Mask
from llmaccept.wire.analyze import Analysis
from llmaccept.wire.findings import Finding
from llmaccept.wire.model.exchange import Json


def described(analysis: Analysis, finding: Finding, mask: Mask) -> Json:
    fields = {"rule": finding.rule, "level": finding.level, "message": mask.text(finding.message)}
    return fields | whom_it_harms(analysis, finding)
