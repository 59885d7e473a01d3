"""The two sides of a gateway: pairing them, and what differs between them.

A translation is fair if the meaning survives. So each aspect is compared by itself, and only if both APIs have a place
for it. An exact comparison of the two bodies would fail every gateway that translates.
"""
