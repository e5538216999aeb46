"""Running a grader's tests under pytest and Hypothesis."""
