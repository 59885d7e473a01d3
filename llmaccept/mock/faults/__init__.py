"""Named ways for the mock to be wrong.

Each changes a `MockRequest` at one stage. tests/test_faults.py has the effect of each on the catalogue.
"""

from llmaccept.errors import CannotRun, suggestion
from llmaccept.mock.faults import behaviour, protocol, transport
from llmaccept.mock.faults.registry import FAULTS, Fault, Page

__all__ = ["FAULTS", "Fault", "Page", "behaviour", "find_fault", "protocol", "transport"]


def find_fault(name: str) -> Fault:
    name = name.strip().lower().replace("_", "-").replace(" ", "-")
    if name not in FAULTS:
        raise CannotRun(f'There is no fault "{name}".{suggestion(name, FAULTS)} "llmaccept mock --faults" lists them.')
    return FAULTS[name]
