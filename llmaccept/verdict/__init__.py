"""From results to a verdict. Nothing here sends or writes anything.

A run is accepted only if `policy.blockers` finds nothing, and it asks for evidence that things worked, not only for
the lack of a failure.
"""
