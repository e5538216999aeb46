"""A grader's files with the hidden checks cut out."""
