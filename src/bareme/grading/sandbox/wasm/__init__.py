"""The sandbox of systems whose kernel confines nothing: Python compiled to WebAssembly.

`building` makes the component, and `component` keeps it. A `machine` is a process that runs fresh
instances of it, one after the other, and `launcher` is the worker's side. `guest` is what runs
inside.
"""
