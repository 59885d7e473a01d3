"""What needs both sides of a gateway: the exchange with the client, and those with the upstream."""
