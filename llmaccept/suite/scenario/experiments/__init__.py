"""Checks of several requests.

Each fails only for what a server alone can do, often with a control, and is inconclusive where the model may be to
blame.
"""
