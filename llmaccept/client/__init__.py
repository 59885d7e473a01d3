"""Sending requests, and recording what comes back.

A transport only records. It never parses a body, follows a redirect, retries, or raises for a server's failure.
`RetryAfter` stands outside it, for steps and probes alike.
"""
