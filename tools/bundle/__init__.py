"""Building the zips that teachers download: `python run.py bundle [windows] [macos] [linux]`."""
