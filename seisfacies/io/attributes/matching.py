"""Whether a survey's attributes are those that a run was trained on, in the same order."""

import logging
import math
import re
from collections.abc import Sequence
from itertools import combinations

from common.errors import InputError
from common.wording import counted
from seisfacies.io.attributes.cube import Attribute, Profile
from seisfacies.io.survey import Survey

MAX_DISTANCE = 2.5  # A deeper or a shallower part of one survey has a `_distance` of about 1.
CORRELATION_STEP = 0.2  # Counts as much as a shift of the values by their spread.
CLEAR_CORRELATION = 0.3
MIN_COVERAGE = 0.95

log = logging.getLogger(__name__)


def attributes_of(survey: Survey) -> list[Attribute]:
    return [each for each in survey.attributes if isinstance(each, Attribute)]


def profiles_of(survey: Survey) -> list[Profile]:
    return [each.profile for each in attributes_of(survey)]


def match_attributes(trained: Sequence[Profile], surveys: Sequence[Survey]) -> None:
    """Scale the surveys' attributes as in training, in place, or say why they are not the run's."""
    for given in dict.fromkeys(tuple(profiles_of(survey)) for survey in surveys):
        _require_all(trained, given)
        _require_order(trained, given)
        for expected, own in zip(trained, given, strict=True):
            _require_alike(expected, own)
    for survey in surveys:
        for attribute, profile in zip(attributes_of(survey), trained, strict=True):
            if profile.fingerprint != attribute.profile.fingerprint and (
                survey.name == profile.name != attribute.name
            ):
                raise InputError(
                    f"{survey.name} was an attribute of this run, not its survey. Swap it with "
                    f"{attribute.name}."
                )
            attribute.scale_as(profile)


def warn_of_gaps(surveys: Sequence[Survey]) -> None:
    for attribute in (each for survey in surveys[:1] for each in attributes_of(survey)):
        if attribute.coverage < MIN_COVERAGE:
            log.warning(
                "%s has no values on about %.0f%% of the survey. Its median stands in for them, so "
                "a facies that only it shows is missed there.",
                *(attribute.name, 100 * (1 - attribute.coverage)),
            )


def counterparts(trained: Sequence[Profile], given: Sequence[Profile]) -> list[int | None]:
    """For fine-tuning: the place in `trained` of each attribute, or None for a new one."""
    places = [_recognised(own, trained) for own in given]
    for index in range(min(len(given), len(trained))):
        places[index] = index if places[index] is None and index not in places else places[index]
    return [
        place
        if place is not None
        and place not in places[:index]
        and _distance(trained[place], own) <= MAX_DISTANCE
        else None
        for index, (place, own) in enumerate(zip(places, given, strict=True))
    ]


def _require_all(trained: Sequence[Profile], given: Sequence[Profile]) -> None:
    if len(given) == len(trained):
        return
    if not trained:
        raise InputError(
            f"This run was trained without attributes, so it cannot use {_names(given)}. Leave out "
            "--data.attributes, or train on with them: fit --from_run."
        )
    raise InputError(
        f"This run was trained with {counted(len(trained), 'attribute')}, {_names(trained)}, and "
        f"is given {_names(given) if given else 'none'}. Give --data.attributes this survey's own, "
        "in that order."
    )


def _require_order(trained: Sequence[Profile], given: Sequence[Profile]) -> None:
    places = [_recognised(own, trained) for own in given]
    # One shared word may be chance, so its values must fit, and that place must be accounted for.
    moved = [
        own
        for index, (own, place) in enumerate(zip(given, places, strict=True))
        if place is not None and place != index and places[place] is not None
        if _distance(trained[place], own) <= MAX_DISTANCE
    ]
    for i, j in combinations(range(len(given)), 2):
        kept = _distance(trained[i], given[i]) + _distance(trained[j], given[j])
        swapped = _distance(trained[i], given[j]) + _distance(trained[j], given[i])
        if (places[i], places[j]) != (i, j) and kept > 2 * swapped + 1:
            moved = moved or [given[i], given[j]]
    if moved:
        raise InputError(
            f"--data.attributes: {moved[0].name} seems to be in the wrong place. This run was "
            f"trained with {_names(trained)}: give them in that order."
        )


def _require_alike(expected: Profile, own: Profile) -> None:
    if _distance(expected, own) > MAX_DISTANCE:
        raise InputError(
            f"{own.name} is {summary(own)}, and this run's {expected.name} was {summary(expected)}."
            " Give the same attribute in the same units, or train on with --from_run."
        )


def summary(profile: Profile) -> str:
    if profile.is_wiggle:
        return f"a wiggle with a correlation of {profile.correlation:z.2f} with the survey"
    return f"a property of {profile.median:.4g} ± {profile.spread:.4g}"


def _recognised(own: Profile, trained: Sequence[Profile]) -> int | None:
    """The one trained attribute that has its values, or else most of the words of its name."""
    scores = [
        (each.fingerprint == own.fingerprint, len(_words(each) & _words(own))) for each in trained
    ]
    best = max(scores, default=(False, 0))
    return scores.index(best) if any(best) and scores.count(best) == 1 else None


def _words(profile: Profile) -> set[str]:
    """`F3_Near-2020` gives f3, near and 2020. An array has no name of its own."""
    is_array = re.fullmatch(r"array \d+", profile.name)
    return set() if is_array else set(re.findall(r"[^\W_]+", profile.name.casefold()))


def _distance(expected: Profile, own: Profile) -> float:
    """How unlike they are, in spreads of the expected values. A wiggle's units are arbitrary."""
    # The survey's polarity changes the sign of a property's correlation.
    drift = abs(abs(own.correlation) - abs(expected.correlation)) / CORRELATION_STEP
    if expected.is_wiggle:
        if not own.is_wiggle:
            return MAX_DISTANCE + drift + abs(own.median) / own.spread
        is_clear = min(abs(own.correlation), abs(expected.correlation)) > CLEAR_CORRELATION
        return math.inf if is_clear and own.correlation * expected.correlation < 0 else drift
    shift = abs(own.median - expected.median) / expected.spread
    return max(shift, abs(math.log2(own.spread / expected.spread)), drift)


def _names(profiles: Sequence[Profile]) -> str:
    return f"[{','.join(each.name for each in profiles)}]"
