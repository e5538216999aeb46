"""The smallest change to a failed answer that passes every check of its question."""
