"""A new version of an imported exercise, with what the teacher has set and decided since."""
