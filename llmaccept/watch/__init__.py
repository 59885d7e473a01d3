"""`llmaccept watch`: a proxy that judges what passes through it.

The proxy only passes bytes on and notes when they came. All else happens in a second process, which can neither delay
the traffic nor stop it.
"""
