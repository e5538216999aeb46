from traces import read_trace


def test_whole_game_10():
    """The whole game is right"""
    trace = read_trace("trace_10", 10)
    assert not trace.problem, trace.problem


def test_1_right_of_game_10():
    """At least 1 step is right"""
    trace = read_trace("trace_10", 10)
    assert trace.right_steps >= 1, trace.problem


def test_3_right_of_game_10():
    """At least 3 steps are right"""
    trace = read_trace("trace_10", 10)
    assert trace.right_steps >= 3, trace.problem


def test_4_right_of_game_10():
    """At least 4 steps are right"""
    trace = read_trace("trace_10", 10)
    assert trace.right_steps >= 4, trace.problem


def test_5_right_of_game_10():
    """At least 5 steps are right"""
    trace = read_trace("trace_10", 10)
    assert trace.right_steps >= 5, trace.problem
