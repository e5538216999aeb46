"""Drawing with no screen, and comparing what was drawn.

`turtles` runs the standard module on the `window` of ours, and `plots` watches matplotlib. A
`sheet` gives what both drew. `checking` is `bareme.same_drawing`, and `answering` the reference's
part in it. `comparing` uses `ink` for lines, `paint` for colours and `charts` for plots.
"""
