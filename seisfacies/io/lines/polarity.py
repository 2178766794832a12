"""Which 2D lines were stored with the opposite polarity to the others.

Lines of different vintages often are. Two traces at a crossing then fit better with one of them
turned round than at any shift.
"""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from common.wording import listed
from seisfacies.io.horizons.ties import read_traces
from seisfacies.io.labels.base import Interpretation
from seisfacies.io.lines.crossings import MIN_CORRELATION, Crossing
from seisfacies.io.lines.survey import LineSurvey, each_crossing, with_other_lines
from seisfacies.io.options import Polarity
from seisfacies.io.sources import Horizon
from seisfacies.io.survey import Survey

# How much better one polarity must fit, in correlation, summed over a line's crossings.
MIN_LEAD = 0.1
WAVEFORM = np.arange(-8, 9)  # In samples from a pick.
MIN_PICKS, MAX_PICKS = 8, 100  # For the mean waveform of a horizon on a line.

# Lines that crossings join: 1 for those that are stored as most of them are, and -1 for the rest.
Group = dict[Survey, int]

log = logging.getLogger(__name__)


def recall_polarities(surveys: Sequence[Survey], known: Mapping[str, Polarity]) -> None:
    """Give surveys, and the lines beside them, the polarity that is `known` by fingerprint."""
    for survey in with_other_lines(surveys) if known else ():
        survey.polarity = survey.polarity or known.get(survey.whole.fingerprint)


def polarity_groups(surveys: Sequence[Survey]) -> list[Group]:
    """`surveys`, with the lines that tie to them. A cube or a section is a group by itself."""
    leads: dict[Survey, list[tuple[Survey, float]]] = defaultdict(list)
    for crossing in each_crossing(with_other_lines(surveys)):
        lead = _lead(crossing)
        leads[crossing.line].append((crossing.other, lead))
        leads[crossing.other].append((crossing.line, lead))
    groups, grouped = [], set[Survey]()
    for survey in surveys:
        if survey not in grouped:
            groups.append(_grown(survey, leads, grouped))
            grouped.update(groups[-1])
    return groups


def sign_of_settled(group: Group) -> int:
    """1 if the lines that have a polarity show the group as normal, -1 as reversed, and else 0."""
    signs = (sign * _sign_of(line) for line, sign in group.items() if line.polarity)
    return int(np.sign(sum(signs)))


def turn(group: Group, sign: int) -> list[Survey]:
    """Reverse the lines that differ from a group of this `sign`, unless they have a polarity."""
    turned = [line for line, own in group.items() if own != sign and not line.polarity]
    for line in turned:
        line.polarity = "reversed"
    return turned


def equalise_polarity(opened: Sequence[Interpretation]) -> None:
    """Turn round the lines that differ from the others, in place, with a warning.

    Groups that do not cross each other are compared by their waveforms at the picks.
    """
    picks: dict[Survey, dict[str, Horizon]]
    picks = {each.survey: each.windowed for each in opened if isinstance(each.survey, LineSurvey)}
    if all(line.polarity for line in picks):
        return
    groups, turned = polarity_groups([*picks]), []
    known: dict[str, np.ndarray] = {}
    for group in sorted(groups, key=lambda group: (not sign_of_settled(group), -len(group))):
        own = _waveforms(group, picks) if len(groups) > 1 else {}
        sign = sign_of_settled(group) or (-1 if _likeness(own, known) < -MIN_CORRELATION else 1)
        known = {name: sign * waveform for name, waveform in own.items()} | known
        turned += turn(group, sign)
    if turned:
        log.warning(
            "%s: the polarity is the reverse of the other lines', and is turned round. To keep it, "
            "give --data.polarity normal.",
            listed(sorted(line.name for line in turned), 6),
        )


def _lead(crossing: Crossing) -> float:
    """How much better the stored traces fit as they are than with one of them turned round."""
    same, opposite = crossing.seismic_tie(), crossing.seismic_tie(turned=True)
    if not same or not opposite or max(same.correlation, opposite.correlation) < MIN_CORRELATION:
        return 0
    lead = same.correlation - opposite.correlation
    return lead * _sign_of(crossing.line) * _sign_of(crossing.other)


def _grown(
    line: Survey, leads: Mapping[Survey, list[tuple[Survey, float]]], taken: set[Survey]
) -> Group:
    """From one line, add the surest of those that cross the group, until none is sure."""
    group, votes = {line: 1}, defaultdict[Survey, float](float)
    while True:
        for other, lead in leads[line]:
            if other not in group and other not in taken:
                votes[other] += group[line] * lead
        line = max(votes, key=lambda other: abs(votes[other]), default=line)
        if abs(vote := votes.pop(line, 0)) < MIN_LEAD:
            most = 1 if sum(group.values()) >= 0 else -1
            return {each: most * sign for each, sign in group.items()}
        group[line] = 1 if vote > 0 else -1


def _waveforms(
    group: Group, picks: Mapping[Survey, Mapping[str, Horizon]]
) -> dict[str, np.ndarray]:
    """By horizon, the sum over the group's lines of the mean waveform at its picks."""
    sums: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(WAVEFORM)))
    for line, sign in group.items():
        for name, horizon in picks.get(line, {}).items():
            at, samples = np.rint(horizon.positions[0]), len(line.geometry.samples)
            columns = np.flatnonzero((at + WAVEFORM[0] >= 0) & (at + WAVEFORM[-1] < samples))
            if len(columns) < MIN_PICKS:
                continue
            columns = columns[:: -(-len(columns) // MAX_PICKS)]
            traces = np.vstack([each for _, each in read_traces(line, 0 * columns, columns)])
            windows = np.take_along_axis(traces, at[columns, None].astype(int) + WAVEFORM, axis=1)
            sums[name] += sign * _sign_of(line) * np.nan_to_num(windows).mean(axis=0) / line.scale
    return sums


def _likeness(ours: Mapping[str, np.ndarray], theirs: Mapping[str, np.ndarray]) -> float:
    """The correlation of the waveforms that both have."""
    shared = [name for name in ours if name in theirs]
    a, b = (np.ravel([each[name] for name in shared]) for each in (ours, theirs))
    return float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b) or 1))


def _sign_of(line: Survey) -> int:
    return -1 if line.polarity == "reversed" else 1
