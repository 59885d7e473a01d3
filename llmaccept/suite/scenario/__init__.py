"""One scenario on one API and mode: the conversation that its steps hold, and the experiments that they run.

Every request goes through the conversation, which logs it, so that no finding escapes the result.
"""
