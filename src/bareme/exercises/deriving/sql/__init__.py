"""Derives a hidden database for an SQL exercise, on which a result that is spelt out is wrong.

`search` leads. It reads the public database into `tables`, draws `moves` that keep its
`regularities` and its `landmarks`, and runs the reference's `queries` after each one (`trials`).
"""
