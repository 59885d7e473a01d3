"""Sending many requests, and holding their latency against budgets.

Every exchange is analyzed by the same rules as any other. A time is an interval, so a busy client can leave a budget
unjudged, but cannot change its verdict.
"""
