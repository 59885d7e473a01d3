"""Reading what users write: feature files, step phrases and their arguments.

Nothing here sends a request, so that every mistake in a file is found before the first one.
"""
