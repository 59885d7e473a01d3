"""Runs the suite through real gateways, with the mock behind them: python -m tests.gateways --help."""
