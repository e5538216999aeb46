"""Changing an exercise as a teacher thinks of it. These give new files, and write nothing."""
