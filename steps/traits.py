"""What real clients send."""

from typing import Annotated, Any

from llmaccept.api import Conversation, step
from llmaccept.profiles.trait import traits
from llmaccept.suite.language.arguments import one_of
from llmaccept.suite.language.client_names import TraitName
from llmaccept.suite.scenario.definitions import setting
from llmaccept.suite.scenario.experiments.traits import add_trait, check_served

_FOR_ANY_REQUEST = [name for name, each in traits().items() if all(f.fits_any_request for f in each.forms.values())]
AddedTraitName = Annotated[
    str, one_of({name: name for name in _FOR_ANY_REQUEST}, "trait that can go with any request called")
]


def _usual_requests(values: dict[str, Any]) -> int:
    forms = traits()[values["trait"]].forms.values()
    return max(form.connection_uses + form.places + bool(form.continued_by) for form in forms)


@step("a request with {trait} is served", sends=_usual_requests)
def served(talk: Conversation, trait: TraitName) -> None:
    """Then a request with "a developer turn" is served
    # Sends a small request of its own. The features that are tagged @traits name every trait.
    """
    check_served(talk, traits()[trait])


@setting("my requests have {trait}")
def have_trait(talk: Conversation, trait: AddedTraitName) -> None:
    """Given my requests have "gzip accepted"
    # For the traits that are a header or a setting.
    """
    add_trait(talk, traits()[trait])
