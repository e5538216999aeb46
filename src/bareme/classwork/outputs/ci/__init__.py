"""Continuous integration: what a push changed, and reports in the formats of CI services."""
