"""What a grader's tests use while they run: pytest, Hypothesis, streams and comparisons."""
