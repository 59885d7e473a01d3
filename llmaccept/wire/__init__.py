"""What goes over the wire, and what it must look like.

Nothing here does I/O. The same exchange always gives the same findings, and no bytes make its analysis raise.
"""
