"""Behave's hooks. They put each scenario on every API of the server, and end the run with its verdict."""

from llmaccept.suite.runner.hooks import Hooks

_hooks = Hooks()
before_all = _hooks.before_all
after_all = _hooks.after_all
