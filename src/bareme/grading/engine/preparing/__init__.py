"""From an exercise's files to a `PreparedExercise`. Each stage takes one and returns another."""
