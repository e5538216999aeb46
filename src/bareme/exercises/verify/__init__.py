"""Tests an exercise itself, before students see it.

`soundness` finds its flaws, and `survey` quickly lists them with its tests. `appraisal` measures
whether the checks catch small mistakes (`mutation`) and a lookup of the examples (`strength`).
"""
