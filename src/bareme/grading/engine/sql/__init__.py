"""Questions that are answered by an SQL query. No test is written for them."""
