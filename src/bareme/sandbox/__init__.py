"""The grader's end of the boundary: starting, watching and talking to student processes."""
