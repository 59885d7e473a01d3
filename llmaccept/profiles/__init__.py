"""What real clients send, as data.

A trait is one thing that their requests have. Its name is part of a scenario's name, so it never changes.
"""
