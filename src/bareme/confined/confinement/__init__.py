"""How a process gives up its rights before it meets a student's code."""
