"""Running students' code against an exercise, and turning the outcome into scores."""
