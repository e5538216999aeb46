"""The worker's end of the boundary: starting, watching and talking to confined processes."""
