from bareme.protocol.transcript import Transcript


class Die:
    pass


def test_an_object_never_takes_the_name_of_one_that_is_gone():
    transcript = Transcript(lambda value: isinstance(value, Die))
    for faces in range(1, 20):
        transcript.add("call", (Die, (faces,), ()))
        transcript.name_result(die := Die())
        transcript.add("method", (die, "roll", (), ()))
        assert transcript.text() == f"d = Die({faces})\nd.roll()"
        del die
