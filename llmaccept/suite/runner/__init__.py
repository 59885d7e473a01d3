"""Running scenarios through Behave: the matrix of APIs and modes, workers, hooks, and each scenario's result.

`llmaccept run` and plain `behave` share all of it, and so give the same outcomes.
"""
