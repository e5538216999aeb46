"""Drawing in the tests' own process."""

from bareme.confined.drawing import turtles
from bareme.confined.drawing.comparing import compare
from bareme.confined.drawing.sheet import blank_sheet

PRELUDE = """
from math import pi, sin, sqrt
def polygon(n, side, sides=None, turn=1):
    for _ in range(sides or n):
        forward(side); left(turn * 360 / n)
def steps(n, radius, share=1):
    polygon(n, 2 * pi * radius / n, round(n * share))
def jump(x, y):
    up(); goto(x, y); down()
def block(x, width, colour):
    jump(x, 0); fillcolor(colour); begin_fill()
    goto(x + width, 0); goto(x + width, 60); goto(x, 60); goto(x, 0); end_fill()
def koch(length, depth):
    for angle in (60, -120, 60, 0) if depth else ():
        koch(length / 3, depth - 1); left(angle)
    if not depth: forward(length)
"""


def drawing_of(program):
    turtle = turtles.load()
    names = {name: getattr(turtle, name) for name in turtle.__all__}
    with blank_sheet(is_for_a_script=True) as sheet:
        exec(PRELUDE + program, names)
    return sheet.drawing


def verdict(program, model):
    """Its fault, else its variants."""
    difference = compare(drawing_of(program), drawing_of(model))
    return difference.fault or " + ".join(difference.variants) or "same"
