"""Grading many submissions: workers, the cache, and a cluster when there is one."""
