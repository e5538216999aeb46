"""Drawing with no screen, and comparing what was drawn.

`turtles` runs the standard module on a `window` of ours, and `plots` watches matplotlib, with
`digests` for what is no plain series. A `sheet` gives what both drew.

`checking` is `bareme.same_drawing`. It is `asking` the reference, which is `answering`. `comparing`
uses `ink` for lines, `paint` for colours and `charts` for plots.
"""
