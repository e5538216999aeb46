from traces import read_trace


def test_whole_game_9():
    """The whole game is right"""
    trace = read_trace("trace_9", 9)
    assert not trace.problem, trace.problem


def test_1_right_of_game_9():
    """At least 1 step is right"""
    trace = read_trace("trace_9", 9)
    assert trace.right_steps >= 1, trace.problem


def test_4_right_of_game_9():
    """At least 4 steps are right"""
    trace = read_trace("trace_9", 9)
    assert trace.right_steps >= 4, trace.problem


def test_6_right_of_game_9():
    """At least 6 steps are right"""
    trace = read_trace("trace_9", 9)
    assert trace.right_steps >= 6, trace.problem


def test_8_right_of_game_9():
    """At least 8 steps are right"""
    trace = read_trace("trace_9", 9)
    assert trace.right_steps >= 8, trace.problem
