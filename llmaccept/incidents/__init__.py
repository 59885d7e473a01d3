"""From an incident to a test: reading what was captured, and shrinking a request that fails."""
