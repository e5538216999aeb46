"""A class's work: reading what was handed in, keeping its marks, and showing them."""
