"""Derives dialogues from a reference that reads the keyboard.

`question` leads: `examples` reads the dialogues that the statement shows, `exploring` finds other
answers worth typing, `choosing` keeps a few, and `writing` makes them assertions. `checks` turns
those into drafts.
"""
