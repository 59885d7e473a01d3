"""Checks of several requests, each with the control that tells the server's doing from the model's."""
