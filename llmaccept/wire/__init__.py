"""What goes over the wire, and what it must look like.

Nothing here does I/O. An analysis is a function of its exchange alone, and no bytes make it raise: what is wrong with
them is a finding.
"""
