"""Asking the teacher's solution, which runs in a confined process of its own."""
