"""The two error rates of the checks on `roll`, from the binomial law itself."""

from collections import defaultdict
from itertools import product
from math import exp, lgamma, log

import pytest
from exercises.builtin_modules import load

# The size of each sample in graders/udice/test_roll.py, and the chances of its outcomes.
LOADED, FAIR = (14_000, [0.1, 0.2, 0.3, 0.4]), (9_000, [1 / 6] * 6)
PAIRS = [(550, [1 / 9] * 9), (500, [1 / 9] * 9)]


@pytest.fixture(scope="module")
def chance():
    return load("graders/udice/chance.py")


def probability(counts, n, p):
    logs = (lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) + k * log(p) for k in counts)
    return sum(exp(term + (n - k) * log(1 - p)) for k, term in zip(counts, logs, strict=True))


def counts_that(chance, n, p, *, are_refused):
    refused = (n * chance.divergence(k / n, p) > chance.LIMIT for k in range(n + 1))
    return [k for k, verdict in enumerate(refused) if verdict == are_refused]


def test_a_right_die_fails_less_than_once_in_a_billion(chance):
    risk = sum(
        probability(counts_that(chance, n, p, are_refused=True), n, p)
        for n, chances in [LOADED, LOADED, FAIR, *PAIRS]
        for p in chances
    )
    assert 0 < risk < 3e-11


@pytest.mark.parametrize("error", [-0.05, 0.05])
def test_a_face_that_is_five_points_off_is_caught(chance, error):
    for n, chances in LOADED, FAIR:
        for p in set(chances):
            assert probability(counts_that(chance, n, p, are_refused=False), n, p + error) < 2e-6


@pytest.mark.parametrize("error", [-0.05, 0.05])
def test_stopping_early_hardly_ever_spares_such_a_face(chance, error):
    """Follows the law of the count from batch to batch, taking out the counts that settle."""
    for count, chances in LOADED, FAIR:
        for p in set(chances):
            step = [probability([k], chance.BATCH, p + error) for k in range(chance.BATCH + 1)]
            step = {k: odds for k, odds in enumerate(step) if odds > 1e-12}
            going, spared = {0: 1.0}, 0
            for n in range(chance.BATCH, count + 1, chance.BATCH):
                after = defaultdict(float)
                for (seen, before), (k, odds) in product(going.items(), step.items()):
                    after[seen + k] += before * odds
                settled = {seen for seen in after if chance.is_settled(seen, n, p, count)}
                spared += sum(after[seen] for seen in settled)
                going = {s: odds for s, odds in after.items() if s not in settled and odds > 1e-12}
            assert spared < 1e-7


def test_a_right_die_is_settled_by_half_of_the_rolls(chance):
    for count, chances in LOADED, FAIR:
        assert all(chance.is_settled(round(p * count / 2), count // 2, p, count) for p in chances)
