"""Running an exercise's checks on one program: the worker's side. See docs/authors/two-runs.md."""
