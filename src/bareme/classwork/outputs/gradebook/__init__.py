"""Marks as spreadsheets and platforms take them."""
