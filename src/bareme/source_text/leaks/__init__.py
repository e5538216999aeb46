"""Finding the reference and the hidden checks in what is about to be given out."""
