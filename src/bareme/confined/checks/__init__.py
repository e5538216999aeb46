"""A confined process that holds the tests, and runs them under pytest."""
