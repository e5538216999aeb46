"""Grading a whole class into an output folder, for the command line and the app alike."""
