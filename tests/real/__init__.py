"""Runs the suite against llama.cpp and Ollama on this machine: python -m tests.real --help."""


class SetupError(Exception):
    """A server could not be fetched or started, so nothing was judged."""
