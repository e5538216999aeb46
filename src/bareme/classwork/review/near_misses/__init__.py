"""Finds the one or two small edits after which a failed answer passes its question's checks.

`batch` gathers `aids` from the class and gives each student's work to `mending`, in a worker.
There, `search` writes edits (`expression_slips`, `statement_slips`, `borrowed`) and tries them
quickly on a few calls (`screen`). `mending` grades the candidates that get through, and `wording`
describes the first one that passes.
"""
