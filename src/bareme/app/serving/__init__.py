"""Listening on this machine, for its one user."""
