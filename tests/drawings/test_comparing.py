"""What counts in a drawing, and what does not."""

import base64
import itertools
import json
import random
import types

import pytest
from drawings.sheets import drawing_of, verdict

from bareme.confined.drawing.comparing import compare
from bareme.kit.site.browser.easel import Easel
from bareme.protocol.drawing import Drawing, DrawnMark

SQUARE, ELL = "polygon(4, 50)", "forward(80); left(90); forward(30)"
FLAG = "block(0, 30, 'blue'); block(30, 30, 'red')"
GRID = "for n in range(0, 101, 20): jump(n, 0); goto(n, 100); jump(0, n); goto(100, n)"
SPIRAL = "for n in range({}): forward(n); left(90)"
WAVE = "for x in range(200): goto(x, {}(40 * sin(x / 20)))"
WORLD = "setworldcoordinates(-1, -1, 2, 50); "
WALL = "fillcolor('red'); begin_fill(); polygon(4, 90); end_fill(); "
DOOR = "jump(30, 10); polygon(4, 30); jump(0, 0); "


@pytest.mark.parametrize(
    ("model", "program", "expected"),
    [
        (SQUARE, "left(90); polygon(4, 50, turn=-1)", "same"),
        (SQUARE, "polygon(4, 50, sides=9)", "same"),
        (SQUARE, "for _ in range(4):\n for _ in range(50): fd(1)\n lt(90)", "same"),
        (SQUARE, "jump(50, 50); goto(0, 50); home(); jump(50, 50); goto(50, 0); home()", "same"),
        (SQUARE, "color('red'); width(9); begin_fill(); polygon(4, 50); end_fill()", "same"),
        (SQUARE, "goto(0, 0); circle(9); undo(); polygon(4, 50); up(); fd(300)", "same"),
        (SQUARE, "polygon(3, 70); clear(); polygon(4, 50)", "same"),
        (SQUARE, "polygon(4, 50, sides=3)", "missing"),
        (SQUARE, "begin_fill(); polygon(4, 50, sides=3); end_fill()", "missing"),
        (SQUARE, "polygon(4, 50); goto(50, 50)", "extra"),
        (SQUARE, "polygon(4, 50); backward(3)", "extra"),
        (SQUARE, "polygon(4, 50); goto(1e12, 0)", "extra"),
        (SQUARE, "goto(50, 0); goto(50, 70); goto(0, 70); home()", "other"),
        (SQUARE, "goto(50, 0); goto(50, 51); goto(0, 51); home()", "approximate"),
        (SQUARE, "up(); polygon(4, 50)", "blank"),
        (SQUARE, "forward(float('nan')); polygon(4, 50)", "blank"),
        (SQUARE, "jump(5, 5); polygon(4, 50)", "moved"),
        (SQUARE, "left(10); polygon(4, 50)", "turned"),
        (SQUARE, "polygon(4, 52)", "scaled"),
        (SQUARE, "jump(-70, 5); left(10); polygon(4, 9)", "moved + turned + scaled"),
        (SQUARE, "polygon(4, 50); write('Ada')", "text"),
        ("polygon(4, 0.1)", "polygon(4, 0.1, sides=3)", "missing"),
        ("polygon(36, 10)", "polygon(36, 10, sides=35)", "missing"),
        ("polygon(36, 1)", "polygon(36, 1, sides=35)", "missing"),
        ("polygon(12, 30)", "polygon(13, 30)", "other"),
        ("polygon(3, 100)", "goto(100, 0); goto(50, 87); home()", "same"),
        ("polygon(7, 60)", "for _ in range(7): fd(60); lt(51.4)\nhome()", "same"),
        (ELL, "forward(80); right(90); forward(30)", "mirrored"),
        (GRID, GRID.replace("0, 101, 20", "100, -1, -20"), "same"),
        (GRID, GRID.replace("goto(n, 100)", "goto(n, 80 if n == 40 else 100)"), "missing"),
        (SPIRAL.format(200), SPIRAL.format(199), "missing"),
        ("koch(300, 4)", "koch(300, 3)", "other"),
        ("koch(3, 3)", "koch(3, 2)", "other"),
        ("circle(50)", "steps(360, 50)", "same"),
        ("circle(50)", "steps(36, 50)", "same"),
        ("circle(50)", "for _ in range(60): left(6); forward(5.236)", "same"),
        ("circle(5)", "steps(100, 5)", "same"),
        ("circle(300)", "right(180); circle(-300, steps=90)", "same"),
        ("steps(72, 80)", "circle(80)", "same"),
        ("circle(50, 180); fd(40)", "steps(36, 50, 0.5); fd(40)", "same"),
        ("circle(50)", "circle(50, 340)", "missing"),
        ("circle(50)", "circle(53)", "scaled"),
        ("circle(50)", "circle(50, steps=8)", "other"),
        ("circle(100)", "steps(12, 100)", "approximate"),
        ("dot(40)", "jump(0, -20); begin_fill(); circle(20); end_fill()", "same"),
        ("fd(50); dot(10)", "fd(50)", "missing"),
        (WAVE.format(""), WAVE.format("round"), "approximate"),
        (WORLD + "goto(1, 40)", "goto(1, 40)", "same"),
        (WORLD + "goto(1, 40); goto(1.1, 0)", WORLD + "goto(1, 40); goto(1.6, 0)", "other"),
        (FLAG, "block(30, 30, (1, 0, 0)); block(0, 30, '#00F')", "same"),
        (FLAG, "block(0, 30, 'red'); block(30, 30, 'blue')", "colours"),
        (FLAG, "block(0, 30, ''); block(30, 30, 'red')", "fill"),
        (FLAG, "width(4); " + FLAG, "pen width"),
        (FLAG, "block(0, 45, 'blue'); block(30, 30, 'red')", "approximate"),
        (
            "color('white'); " + WALL.replace("red", "white"),
            "color('white'); polygon(4, 90)",
            "fill",
        ),
        (WALL + DOOR, DOOR + WALL, "colours"),
        ("width(5); fd(50); width(1); fd(50)", "fd(50); width(5); fd(50)", "pen width"),
        ("color('red'); fd(50); color('blue'); fd(50)", "color('red'); fd(100)", "colours"),
        ("up(); " + WALL, "up(); " + WALL.replace("4", "3"), "other"),
        ("fd(50); write(12)", "fd(50); write(12.0, font=('Arial', 20))", "same"),
        ("fd(50); write(12)", "fd(50); write(13)", "text"),
        ("fd(50); write(12)", "fd(50)", "text"),
        ("jump(10, 20)", "up(); sety(20); setx(10)", "same"),
        ("jump(10, 20)", "jump(20, 10)", "place"),
        ("jump(10, 20)", "goto(10, 20)", "extra"),
    ],
)
def test_turtles(model, program, expected):
    assert verdict(program, model) == expected


def test_any_figure_may_be_drawn_otherwise_but_not_lose_a_side():
    chance = random.Random(0)
    for _ in range(25):
        size = 10 ** chance.uniform(-1, 3)
        corners = [size * complex(chance.random(), chance.random()) for _ in range(8)]
        sides = list(itertools.pairwise(corners))
        halves = [(end, (a + b) / 2) for a, b in sides for end in (a, b)]
        chance.shuffle(halves)
        model, split, short = (
            Drawing(tuple(DrawnMark("line", side) for side in each))
            for each in (sides, halves + sides[:2], sides[1:])
        )
        turned = Drawing((DrawnMark("line", tuple(z * (1 + 2j) + 7 for z in corners)),))
        assert compare(split, model) == ("", None, ())
        assert (compare(short, model).fault, compare(model, short).fault) == ("missing", "extra")
        assert {"turned", "scaled"} <= set(compare(turned, model).variants)


def test_the_standard_interface():
    drawing = drawing_of(
        "class Artist(Turtle):\n"
        "    def step(self): self.forward(10)\n"
        "screen = Screen(); setup(500, 400); title('x'); tracer(0); speed('fastest'); listen()\n"
        "onkey(print, 'Up'); ontimer(print, 5); screen.onclick(print); bgcolor('light blue')\n"
        "assert window_width() == 500\n"
        "artist = Artist(shape='square'); artist.step(); artist.clone().stamp(); update()\n"
        "colormode(255); artist.pencolor(255, 0, 0); exitonclick(); done(); bye(); artist.dot(6)"
    )
    assert [mark.kind for mark in drawing.marks if mark.kind != "line"] == ["fill", "dot"]
    assert drawing.of_kind("dot") == [DrawnMark("dot", (10,), "#ff0000", 6)]
    assert drawing.background == "#add8e6"


def test_a_picture_counts_by_its_file_and_its_place():
    def stamped(x):
        return f"addshape('cat.gif'); shape('cat.gif'); up(); goto({x}, 0); stamp(); home()"

    assert verdict(stamped(50.1), stamped(50)) == "same"
    assert verdict(stamped(80), stamped(50)) == "undecided"
    assert verdict("fd(9)", "bgpic('sea.gif'); fd(9)") == "undecided"


def test_dialogs_read_the_keyboard(monkeypatch):
    typed = iter(["Ada", "x", "500", "70"])
    monkeypatch.setattr("builtins.input", lambda prompt: next(typed))
    program = "name = textinput('', 'Name?'); fd(numinput('', 'Side?', maxval=99)); write(name)"
    assert verdict(program, "fd(70); write('Ada')") == "same"


PLOT = "import matplotlib.pyplot as plt\nxs = list(range(6)); ys = [x * x for x in xs]\n"
CURVE, BARS = "plt.plot(xs, ys)", "plt.bar(['a', 'b'], [3, 5])"
IMAGE, MEAN = "plt.imshow([[0.1 + 0.2, 1], [2, 3]])", CURVE + "; plt.axhline(9)"
ARROW, SPACE = "plt.arrow(1, 1, 2, 3)", "plt.axes(projection='3d')."


@pytest.mark.parametrize(
    ("model", "program", "expected"),
    [
        (
            CURVE,
            "plt.subplots(2)[1][1].plot(ys, 'ro--'); plt.savefig('/no/where'); plt.clf()",
            "same",
        ),
        (CURVE, "for x in xs[1:]: plt.plot([x, x - 1], [ys[x], ys[x - 1]])", "same"),
        (CURVE, CURVE + "; plt.scatter(xs, ys); plt.axhline(3); plt.close()", "same"),
        (CURVE, CURVE + "; plt.plot([0, 5], [0, 0]); plt.vlines(0, 0, 30)", "same"),
        (CURVE, "plt.plot(xs, ys, 'o')", "chart kind"),
        (CURVE, "plt.plot(xs[:-1], ys[:-1])", "data"),
        (CURVE, "plt.plot(ys, xs)", "data"),
        (CURVE, CURVE + "; plt.plot(xs, xs)", "data"),
        ("plt.plot([1, 2, 1e9])", "plt.plot([1, 3, 1e9])", "data"),
        (
            "plt.plot([1, 2, 1e9]); plt.plot([5, 6])",
            "plt.plot([2, 2, 1e9]); plt.plot([5, 6])",
            "data",
        ),
        ("plt.plot([1 / 3, 2])", "plt.plot([0.33, 2])", "approximate"),
        ("plt.scatter([1, 2], [3, 4])", "plt.plot([2, 1], [4, 3], 'x')", "same"),
        (BARS, "plt.bar([0, 1], [3, 5], width=0.2)", "same"),
        (BARS, "plt.bar(['b', 'a'], [5, 3])", "moved"),
        (BARS, "plt.bar(['b', 'a'], [3, 5])", "bars"),
        (BARS, "plt.barh(['a', 'b'], [3, 5])", "turned"),
        ("plt.hist([1, 1, 4], 3)", "plt.bar([1.5, 3.5], [2, 1])", "same"),
        ("plt.pie([1, 3])", "plt.pie([75, 25], startangle=90)", "same"),
        ("plt.pie([1, 3])", "plt.pie([1, 2])", "data"),
        (IMAGE, "plt.matshow([[0.3, 1], [2, 3]], cmap='gray'); plt.colorbar()", "same"),
        (IMAGE, "plt.imshow([[0.3, 2], [1, 3]])", "undecided"),
        (IMAGE, "plt.title('Grid')", "blank"),
        ("plt.pcolormesh([xs, ys])", "plt.pcolormesh([ys, xs])", "undecided"),
        ("plt.contour([xs, ys], [4])", "plt.contour([xs, ys], [3])", "undecided"),
        (MEAN, CURVE + "; plt.axhline(9, color='red'); plt.axvline(0)", "same"),
        (MEAN, CURVE + "; plt.axhline(8)", "undecided"),
        (MEAN, CURVE + "; plt.plot([0, 5], [9, 9])", "undecided"),
        (MEAN, "plt.plot(xs, xs)", "data"),
        (CURVE + "; plt.axhline(0)", CURVE, "same"),
        (CURVE + "; plt.axvspan(1, 2)", CURVE + "; plt.axvspan(1, 3)", "undecided"),
        ("plt.axline((0, 1), slope=2)", "plt.axline((0., 1.), slope=2.)", "same"),
        ("plt.axline((0, 1), slope=2)", "plt.axline((0, 1), slope=3)", "undecided"),
        (ARROW, "plt.quiver(1, 1, 2, 3)", "same"),
        (ARROW, "plt.annotate('', (3, 4), (1, 1), arrowprops={})", "same"),
        (ARROW, "plt.arrow(1, 1, 3, 2)", "undecided"),
        (SPACE + "plot(xs, ys, xs)", SPACE + "plot(xs, ys, xs, 'r')", "same"),
        (SPACE + "plot(xs, ys, xs)", SPACE + "plot(xs, ys, ys)", "undecided"),
        (SPACE + "scatter(xs, ys, xs)", SPACE + "scatter(xs, ys, ys)", "undecided"),
        (SPACE + "plot_trisurf(xs, ys, xs)", SPACE + "plot_trisurf(xs, ys, ys)", "undecided"),
    ],
)
def test_plots(model, program, expected):
    import matplotlib

    matplotlib.use("Agg")
    assert verdict(PLOT + program, PLOT + model) == expected


def test_the_site_shows_each_figure_as_matplotlib_draws_it():
    import matplotlib

    matplotlib.use("Agg")
    posted = []
    with Easel(types.SimpleNamespace(post=posted.append)).set_up(may_plot=True):
        exec(PLOT + f"plt.close('all'); {CURVE}; plt.show(); {BARS}", {})
    images = {each["name"]: base64.b64decode(each["png"]) for each in map(json.loads, posted)}
    assert list(images) == [1, 2] and images[1] != images[2]
    assert all(image.startswith(b"\x89PNG") for image in images.values())
