"""Grading the tests that a student wrote."""
