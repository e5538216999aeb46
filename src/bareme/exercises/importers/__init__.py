"""From the files that a teacher already has to ordinary exercises.

`importing.import_sources` is the entry point. `discovery` says what kind each source is, a module
for each kind reads it into a `Sketch`, and `dry_run` runs that sketch through the engine. Nothing
else runs a source's code.
"""
