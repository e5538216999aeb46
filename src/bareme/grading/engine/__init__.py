"""Grading one student's work on one exercise."""
