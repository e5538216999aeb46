"""The Exercises tab: an exercise as its pages show it, and the jobs that change it."""
