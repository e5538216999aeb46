"""Runs SQL with SQLite, and reads other systems' SQL with sqlglot.

`running` runs a query, `dialects` translates one, and `trials` tries other data. The package is
sent to its process as source, under the name `sql`. So its imports are relative, and it uses
nothing else of Bareme.
"""
