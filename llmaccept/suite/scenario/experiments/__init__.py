"""Checks of several requests.

Each has a control that tells the server's doing from the model's, and is inconclusive where it cannot.
"""
