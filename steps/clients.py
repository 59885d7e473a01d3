"""Being a client."""

from llmaccept.api import Conversation, step
from llmaccept.suite.language.client_names import ClientName
from llmaccept.suite.scenario.definitions import setting
from llmaccept.suite.scenario.experiments.tool_turn import check_opening_fits, check_tool_turn


@setting("I am {client}")
def be_client(talk: Conversation, client: ClientName) -> None:
    """Given I am Codex
    Given I am "openai-python"
    # Later requests have that client's headers, settings and forms. The name of a client of your own needs quotes.
    """
    talk.next.act_as(talk.clients.find(client))


@step("the client's tool turn goes through", sends=4)
def tool_turn(talk: Conversation) -> None:
    """Then the client's tool turn goes through
    # Asks for a call, sends its result, and checks that this and the system prompt reach the model.
    """
    check_tool_turn(talk)


@step("the client's opening request fits")
def opening_fits(talk: Conversation) -> None:
    """Then the client's opening request fits"""
    check_opening_fits(talk)
