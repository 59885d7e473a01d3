"""The server under test: its file, its secrets, and finding out what it offers.

Absence needs proof, so a probe is refused twice beside a control that works. All that is written or shown goes through
the server's mask.
"""
