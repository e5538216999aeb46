"""Dialogues from a reference that reads the keyboard.

`exploring` finds answers worth typing, `choosing` keeps a few, and `writing` makes them checks.
`examples` reads those that the statement shows.
"""
