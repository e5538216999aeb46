"""What the teacher may want to look at after grading: near misses and similar work."""
