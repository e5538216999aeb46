"""Running an exercise's checks on one program: the worker's side. See docs/two-runs.md."""
