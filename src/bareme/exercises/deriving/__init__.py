"""Checks derived from a reference solution. docs/strengthening.md explains the method.

`strengthening` is the entry point. Only a confined process runs the reference.
"""
