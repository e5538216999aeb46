"""The one Hypothesis profile, and the only use of its private API.

tests/check_runtime/test_contracts.py pins that API. Hypothesis is slow to import, so that waits.
"""

import functools
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Any

_PROFILE = "bareme"


def _repeatable() -> dict[str, Any]:
    from hypothesis import HealthCheck

    checks = list(HealthCheck)
    return {
        "derandomize": True,
        "database": None,
        "deadline": None,
        "suppress_health_check": checks,
    }


def make_repeatable(home: str) -> None:
    """Makes Hypothesis draw the same inputs every time. It may only write in `home`."""
    from hypothesis import configuration, settings
    from hypothesis.internal.conjecture import providers

    configuration.set_hypothesis_home_dir(home)
    settings.register_profile(_PROFILE, **_repeatable())
    settings.load_profile(_PROFILE)
    # Otherwise the constants of whichever modules happen to be imported seep into the inputs.
    constants = providers._local_constants
    providers._get_local_constants = lambda: constants


def load_tables_of_characters(home: str) -> None:
    """Has Hypothesis make its tables of characters now, since they take seconds.

    Those of codecs take 100 MB too, so any that another Python left in `home` are used: they do not
    depend on its version of Unicode.
    """
    from hypothesis import configuration, strategies

    own = Path(home, "unicode_data", unicodedata.unidata_version)
    own.mkdir(parents=True, exist_ok=True)
    for table in list(own.parent.glob("*/codec-*")):
        table.replace(own / table.name)
    configuration.set_hypothesis_home_dir(home)
    for codec in ("ascii", "utf-8"):
        strategies.characters(codec=codec).validate()


def with_body(given: Any, body: Callable[..., Any], shrinks: bool) -> Callable[..., Any]:
    """The test that `@given` made, with `body` as what it calls for each example."""
    from hypothesis import Phase, settings

    def inner(*arguments: Any, **keywords: Any) -> Any:
        return body(*arguments, **keywords)

    given.hypothesis.inner_test = functools.wraps(given.hypothesis.inner_test)(inner)
    phases = [Phase.explicit, Phase.generate]
    if shrinks:
        phases.append(Phase.shrink)
    given._hypothesis_internal_use_settings = settings(
        given._hypothesis_internal_use_settings,
        report_multiple_bugs=False,
        phases=phases,
        **_repeatable(),
    )
    test: Callable[..., Any] = given
    return test


def copy_decorations(wrapper: Any, given: Any) -> None:
    """Passes on what `@settings` and `@example` left on our wrapper, when above `@given`."""
    vars(given).update({k: v for k, v in vars(wrapper).items() if "hypothesis" in k})
