"""Pairs of students who share what the rest of the class does not."""
