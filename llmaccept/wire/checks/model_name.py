"""Whether a reply names the model that was asked for."""

import re

from llmaccept.wire import rules
from llmaccept.wire.findings import Findings, quote
from llmaccept.wire.model.exchange import Exchange

_SMALLER = {"mini", "nano", "lite"}


def check_model_name(asked: str, named: str, exchange: Exchange, findings: Findings) -> None:
    if asked and named and asked != named and not _is_version_of(asked, named) and not _is_azure(exchange):
        findings.add(rules.MODEL_SUBSTITUTED, "model", quote(asked), quote(named))


def _is_azure(exchange: Exchange) -> bool:
    """There a request names a deployment, which its owner may call anything."""
    response = exchange.response
    marked = response.header("apim-request-id") or re.search(
        rb'"(?:prompt|content)_filter(?:s|_results)"', response.body
    )
    return bool(marked) or "/deployments/" in exchange.request.path


def _is_version_of(asked: str, named: str) -> bool:
    """Servers add or drop an owner, a version, a date or a file's ending, and resolve "latest"."""
    one, other = (re.sub(r".*/|latest", "", name.lower()) for name in (asked, named))
    words, other_words = (set(re.findall(r"[a-z]+", name)) for name in (one, other))
    if (words ^ other_words) & _SMALLER:
        return False
    bare, other_bare = (re.sub(r"[\W_]", "", name) for name in (one, other))
    # A number of three digits or more is a date or a revision, and "4-0" is "4".
    version, other_version = (re.findall(r"(?<!\d)[1-9]\d?(?!\d)", name) for name in (one, other))
    same_family = bool(words) and words <= other_words and version == other_version[: len(version)]
    return bare in other_bare or other_bare in bare or same_family
