"""A Behave acceptance suite for LLM inference APIs.

Imports between its packages go one way, as docs/architecture.md shows. Only `llmaccept.api` is for users' code.
"""
