"""Holds the client profiles against the real clients: python -m tests.clients --help."""
