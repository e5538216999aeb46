"""SQL as text: its statements, and the numbers that they stand under."""
