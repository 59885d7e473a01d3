"""The data that everything else passes around: exchanges, prompts, replies and their parts.

Prompts and replies belong to no API. What an API says beyond them is kept in `extra` fields and opaque parts, in that
API's own words, and means nothing on another.
"""
