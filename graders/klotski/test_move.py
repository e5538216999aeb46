"""Each check ends with a move that succeeds, so that doing nothing earns nothing."""

from bareme import reference
from boards import START, cells_of, check_move, check_move_from, game_at, grid_of
from hypothesis import example, given, settings
from hypothesis import strategies as st

MID_GAME = ["CAAD/CAAD/E..F/EBBF/IGHJ", "C.AA/C.AA/BBFD/EGFD/EIHJ", "AA.D/AA.D/CEBB/CEHF/IGJF"]


def test_small_pieces():
    """A small piece moves in each direction"""
    check_move(START, "G", "S")
    check_move(START, "I", "E")
    check_move(START, "J", "W")
    check_move("CAAD/CAAD/EBBF/EG.F/I.HJ", "H", "N")


def test_large_pieces():
    """A large piece moves as a whole"""
    check_move("CAAD/CAAD/EBBF/EGHF/.I.J", "E", "S")
    check_move("CAAD/CAAD/EBB./EGHF/I.JF", "F", "N")
    check_move("C.AA/C.AA/BBFD/EGFD/EIHJ", "C", "E")
    check_move("AA.D/AA.D/CEBB/CEHF/IGJF", "D", "W")
    check_move("CAAD/CAAD/EBBF/E..F/IGHJ", "B", "S")
    check_move("CAAD/CAAD/E..F/EBBF/IGHJ", "B", "N")
    check_move("CAAD/CAAD/EBB./EGHF/I.JF", "B", "E")
    check_move("CAAD/CAAD/.BBF/EGHF/EI.J", "B", "W")
    check_move("CAAD/CAAD/E..F/EBBF/IGHJ", "A", "S")
    check_move("C..D/CAAD/EAAF/EBBF/IGHJ", "A", "N")
    check_move("CAA./CAA./BBFD/EGFD/EIHJ", "A", "E")
    check_move(".AAD/.AAD/CEBB/CEHF/IGJF", "A", "W")


def test_any_cell_of_a_piece():
    """Any cell of a piece moves it"""
    for board, letter, direction in [
        ("CAAD/CAAD/EBB./EGHF/I.JF", "F", "N"),
        ("C.AA/C.AA/BBFD/EGFD/EIHJ", "C", "E"),
        ("CAAD/CAAD/EBBF/E..F/IGHJ", "B", "S"),
        ("CAAD/CAAD/.BBF/EGHF/EI.J", "B", "W"),
        ("CAAD/CAAD/E..F/EBBF/IGHJ", "A", "S"),
        (".AAD/.AAD/CEBB/CEHF/IGJF", "A", "W"),
    ]:
        for pos in cells_of(board, letter)[1:]:
            check_move_from(board, pos, direction)


def test_blocked():
    """A blocked piece stays where it is"""
    check_move(START, "G", "NEW")
    check_move("CAAD/CAAD/EBBF/EGHF/I.J.", "H", "S")
    check_move(START, "E", "NSE")
    check_move(START, "D", "SW")
    check_move(START, "B", "NSEW")
    check_move(START, "A", "SEW")
    check_move("CAAD/CAAD/EBBF/EG.F/I.HJ", "G", "E")


def test_half_blocked():
    """One cell in the way is enough to block a large piece"""
    check_move("CAAD/CAAD/E..F/EBBF/IGHJ", "E", "E")
    check_move("CAAD/CAAD/EBBF/E.HF/IG.J", "E", "E")
    check_move("CAAD/CAAD/E..F/EBBF/IGHJ", "F", "W")
    check_move("CAAD/CAAD/EBBF/EG.F/I.HJ", "F", "W")
    check_move("CAAD/CAAD/EBBF/E.HF/IG.J", "B", "S")
    check_move("CAAD/CAAD/EBBF/EG.F/I.HJ", "B", "S")
    check_move("AA.D/AA.D/CEBB/CEHF/IGJF", "B", "N")
    check_move("C.AA/C.AA/BBFD/EGFD/EIHJ", "B", "N")
    check_move("CAAD/CAAD/E.BB/EGHF/I.JF", "A", "S")
    check_move("CAAD/CAAD/BB.F/EGHF/EI.J", "A", "S")
    check_move(".I.D/AAHD/AABB/CEGF/CEJF", "A", "N")
    check_move("C.J./CGAA/BBAA/EHFD/EIFD", "A", "N")
    check_move("CAA./CAAD/EBBD/EGHF/I.JF", "A", "E")
    check_move("AAID/AA.D/BB.F/CEHF/CEGJ", "A", "E")
    check_move(".AAD/CAAD/CBBF/EGHF/EI.J", "A", "W")
    check_move("CJAA/C.AA/E.BB/EGFD/IHFD", "A", "W")
    check_move("C.AA/C.AA/BBFD/EGFD/EIHJ", "C", "E")


def test_north_and_west_edges():
    """No piece leaves by the top or the left"""
    check_move("GCAA/.CAA/EBBD/EJFD/.IFH", "G", "N")
    check_move("CAAD/CAAD/GBB./E.HF/EIJF", "G", "W")
    check_move("CAAD/CAAD/EBBF/EGHF/.I.J", "C", "N")
    check_move("CAA./CAA./BBFD/EGFD/EIHJ", "C", "W")
    check_move("CAAD/CAAD/BBF./EGF./EIHJ", "B", "W")
    check_move(START, "A", "N")
    check_move("AAD./AAD./CEBB/CEHF/IGJF", "A", "W")
    check_move("CAAD/CAAD/EBBF/EGHF/.I.J", "I", "W")


def test_south_and_east_edges():
    """No piece leaves by the bottom or the right"""
    check_move("C..D/CAAD/EAAF/EBBF/IGHJ", "G", "S")
    check_move("CAAD/CAAD/.F.G/EFBB/EIHJ", "G", "E")
    check_move("..DF/AADF/AABB/CEIH/CEGJ", "C", "S")
    check_move(".EDC/.EDC/FAAJ/FAAG/HIBB", "C", "E")
    check_move("C..D/CAAD/EAAF/EGHF/JBBI", "B", "S")
    check_move("CAAD/CAAD/.EBB/.EHF/IGJF", "B", "E")
    check_move("EI../EJDF/CHDF/CGAA/BBAA", "A", "S")
    check_move("FEDC/FEDC/GJBB/.AAH/.AAI", "A", "S")
    check_move(".CAA/.CAA/BBFD/EGFD/EIHJ", "A", "E")
    check_move("CAAD/CAAD/EBBF/EGHF/I.J.", "J", "E")


def test_empty_cell():
    """Nothing happens from an empty cell"""
    check_move("CAAD/CAAD/E..F/EBBF/IGHJ", ".", "NSEW")
    check_move("CAAD/CAAD/EBBF/EG.F/I.HJ", "G", "E")


@settings(max_examples=10)
@given(st.sampled_from(MID_GAME), st.integers(0, 4), st.integers(0, 3), st.sampled_from("NSEW"))
@example(START, 3, 2, "S")
def test_any_move(board, row, column, direction):
    """Any cell, in any direction"""
    check_move_from(board, (row, column), direction)


def test_moves_in_a_row():
    """Several moves in a row"""
    game, model = game_at(START), reference.Klotski()
    model.grid = grid_of(START)
    for row, column, direction in [
        *[(4, 0, "E"), (2, 0, "S"), (2, 1, "W"), (3, 2, "S")],
        *[(2, 3, "W"), (0, 3, "S"), (1, 3, "S"), (0, 1, "E")],
    ]:
        game.move((row, column), direction)
        model.move((row, column), direction)
        assert game.grid == model.grid
