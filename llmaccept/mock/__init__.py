"""The bundled mock server.

It knows no scenario, and speaks each API only through its `Api`. Without a fault or a script, no reply breaks a rule.
"""
