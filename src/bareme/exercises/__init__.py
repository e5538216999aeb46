"""Preparing an exercise: importing it, deriving its checks, changing it and testing it."""
