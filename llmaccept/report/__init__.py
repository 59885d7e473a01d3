"""The output folder, the summaries, Allure and the terminal.

It shows a verdict, and decides nothing. Text from servers and users stays text in every output.
"""
