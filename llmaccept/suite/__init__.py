"""The glue to Behave.

`runner` runs cases, `scenario` is what their steps work with, and `language` parses what users write. Each imports
only those after it.
"""
