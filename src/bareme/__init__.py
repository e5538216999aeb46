"""Bareme, an autograder for Python exercises."""

__version__ = "0.1.0"
