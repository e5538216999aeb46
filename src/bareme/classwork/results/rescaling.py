"""Keeping a mark's meaning when its question's points change: 3 out of 4 becomes 6 out of 8."""

from fractions import Fraction

from msgspec.structs import replace

from bareme.classwork.results.marks import ReusableComment, SignedMark
from bareme.model.scoring import exact, rounded

_FINEST_SHARE = 10_000  # so that 1.333333 out of 4 is a third again, and changes never add up


def rescaled(signed: SignedMark, worth: Fraction) -> SignedMark:
    """The mark out of other points. A question that is worth nothing for now changes no mark."""
    if not worth or signed.out_of in ("", str(worth)):
        return signed
    out_of, mark, automatic = Fraction(signed.out_of), signed.mark, signed.automatic
    if mark.score is not None and not mark.percent:
        mark = replace(mark, score=_rescaled_points(mark.score, out_of, worth))
    return replace(
        signed,
        mark=mark,
        rival=signed.rival and rescaled(signed.rival, worth),
        out_of=str(worth),
        automatic=automatic and str(Fraction(automatic) * worth / out_of),
    )


def rescaled_comment(comment: ReusableComment, worth: Fraction) -> ReusableComment:
    if not worth or comment.out_of == str(worth):
        return comment
    out_of = Fraction(comment.out_of or 0) or worth
    points = comment.points and _rescaled_points(comment.points, out_of, worth)
    return replace(comment, points=points, out_of=str(worth))


def _rescaled_points(points: float, out_of: Fraction, worth: Fraction) -> float:
    if out_of == worth:
        return points
    is_full = points and points == rounded(out_of)  # 0.67 stands for two thirds
    share = 1 if is_full else (exact(points) / out_of).limit_denominator(_FINEST_SHARE)
    return rounded(worth) if share == 1 else round(float(share * worth), 6)
