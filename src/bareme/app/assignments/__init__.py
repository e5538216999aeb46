"""An assignment as the app works on it: its class, and the jobs that grade and publish it."""
