"""From the files that a teacher already has to ordinary exercises.

`importing.import_sources` is the entry point. `discovery` says what kind each source is, a module
for each kind reads it into a `Sketch`, and `finishing` tries that sketch through the engine.
Reading runs none of a source's code.
"""
