"""The server under test: its file, and finding out what it offers."""
