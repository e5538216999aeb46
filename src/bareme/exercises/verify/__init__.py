"""Testing an exercise itself, before students see it."""
