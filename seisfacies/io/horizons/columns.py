"""Which column of a table of picks holds what."""

import re
from dataclasses import replace
from itertools import takewhile

import numpy as np
import pandas as pd

from common.errors import InputError
from common.io.cells import NULL_TEXT, parse_numbers, texts
from common.io.headings import METRES, MILLISECONDS, name_key
from common.io.tables import Column

MAX_Z = 99_998  # No pick is this deep. Most map coordinates are larger, and so are most nulls.
ATTRIBUTE = r"amplitude|rms|thickness|isoch(?:ron|ore)|isopach|velocity"
ROLES = {
    "inline": r"inline|iline|il|inl|线号|主测线号?",
    "crossline": r"crossline|xline|xl|crl|trace|trc|cdp|cmp|道号|联络线号?",
    "line": r"(?:2d|seismic|survey)?(?:line|profile)(?:name|id)?|测线[名号]?称?",
    "sequence": r"(?:trace)?seq(?:uence)?",
    "shotpoint": r"sp|shot(?:point|pt)?|炮点号?",
    "x": r"(?:cdp|utm|world|map|point)?x(?:coord\w*|pos|utm|坐标)?|east(?:ing)?",
    "y": r"(?:cdp|utm|world|map|point)?y(?:coord\w*|pos|utm|坐标)?|north(?:ing)?",
    "name": r"(?:horizon|surface|marker|event|formation)(?:name)?|name|层位(?:名称?)?",
    "class": r"(?:class|\w*facies|lith(?:o|ology)?|rock|category|岩性)(?:name|code|id|type)?",
    "label": r"label",
    "well": r"well(?:name|id)?|uwi",
    "fault": r"(?:fault|stick|faultstick|poly(?:gon)?)(?:name|id|index)?",
    "unit": r"(?:z|vertical)?(?:units?|domain)",
    "predicted": r"predicted",
    "picked": r"picked",
    "attribute": rf"\w*(?:{ATTRIBUTE})\w*|amp|confidence|dip|azimuth|error|kb|datum",
    "z": r"(?:point)?z(?:value)?|value|t|depth|pick|sample(?:index)?|时间|深度",
}
HORIZON_TITLE = r"top|base|hor|h\d"
REMARK_TITLE = r"comment|note|remark|interp|author|user|by$|date|qual|status|source|survey|type"
TITLE_THEM = "Title them Inline, Crossline and Z, or X, Y and Z, and a column of names Horizon."

Roles = dict[str, Column]


class NotPicks(InputError):
    """A file holds something else. In a folder it is left out, and alone it is refused."""


def role(column: Column) -> str | None:
    """What a column's title says it holds: `X-line no.` gives `crossline`."""
    heading = column.heading
    stem = re.sub(r"(?<=\w)(?:no|nr|num|number|3d)$", "", heading.stem)
    named = next((name for name, pattern in ROLES.items() if re.fullmatch(pattern, stem)), None)
    states_z = heading.reference or heading.unit in MILLISECONDS
    return "z" if states_z and named in (None, "name") else named


def domain(column: Column) -> str | None:
    """`time` or `depth`, if the title says."""
    stem, unit, reference, _ = column.heading
    if unit in MILLISECONDS or (unit not in METRES and reference in ("TWT", "OWT")):
        return "time"
    return "depth" if reference or unit in METRES or stem in ("depth", "深度") else None


def is_header(columns: list[Column]) -> bool:
    roles = set(map(role, columns))
    pairs = {"x", "y"}, {"inline", "crossline"}, {"line", "crossline"}, {"line", "shotpoint"}
    with_z = "z" in roles and roles & {"crossline", "shotpoint", "sequence", "well"}
    is_prose = any(name_key(column.name) in ("and", "is", "are") for column in columns)
    return bool(with_z or any(roles >= pair for pair in pairs)) and not is_prose


def is_text(column: Column) -> bool:
    return role(column) in ("name", "class", "label", "line", "well")


def find_roles(columns: list[Column], wanted: str) -> Roles:
    """Each role's column. `wanted` chooses between a time and a depth."""
    roles = {name: column for column in reversed(columns) if (name := role(column))}
    if not roles:
        return _untitled_roles(columns)
    for column in columns:
        if role(column) == "fault" or set(map(str, column.cells[:100])) in ({"Fault"}, {"fault"}):
            raise NotPicks(f"its column {column} shows faults or polygons, not horizons.")
    others = [column for column in columns if not role(column)]
    if others and not others[0].name and not _is_numeric(others[0]):
        roles.setdefault("name", others[0])  # OpendTect gives its names no title.
    others = list(filter(_is_numeric, others))
    roles["z"] = _find_z(columns, others, wanted)
    cdps = [column for column in columns if column.heading.stem in ("cdp", "cmp")]
    if cdps and "inline" not in roles:  # Beside a CDP, a trace number may count from 1.
        roles["crossline"] = cdps[0]
    if not ({"x", "y"} <= set(roles) or set(roles) & {"crossline", "shotpoint", "sequence"}):
        if len(others) < 2 or "well" in roles:
            raise InputError(
                f"cannot tell where its picks lie from {_titles(columns)}. {TITLE_THEM}"
            )
        roles |= dict(zip(("inline", "crossline", "x", "y"), others[:2] * 2, strict=True))
    if "label" in roles and "line" in roles:  # Exports of 2D lines call the horizon a label.
        roles.setdefault("name", roles["label"])
    if "unit" in roles and (unit := _unit_in(roles["unit"])):
        roles["z"] = replace(roles["z"], unit=f"{roles['z'].unit} {unit}".strip())
    else:
        roles.pop("unit", None)
    if not set(roles) & {"name", "class"}:
        _refuse_unexplained_names(columns, roles)
    return roles


def _unit_in(column: Column) -> str | None:
    """The unit or domain that a column gives every row. A `Unit` may be a rock unit, such as F."""
    words = {word.lower() for word in texts(pd.unique(column.cells))} - {""}
    if words <= {"f"} or not all(word == "depth" or domain(Column("", word)) for word in words):
        return None
    if len(words) > 1:
        raise InputError(f"its column {column} mixes {' and '.join(sorted(words))}. Use one unit.")
    return words.pop().replace("depth", "TVDSS")


def _refuse_unexplained_names(columns: list[Column], roles: Roles) -> None:
    """Words that change from row to row may part horizons or classes."""
    for column in columns:
        is_unknown = column not in roles.values() and not re.match(
            REMARK_TITLE, name_key(column.name)
        )
        varies = is_unknown and _holds_names(column) and len(set(texts(column.cells)) - {""}) > 1
        if varies or role(column) == "label":
            title = str(column) or "of words"
            raise InputError(f"its column {title} is unclear. Title it Horizon, Class or Comment.")


def _find_z(columns: list[Column], others: list[Column], wanted: str) -> Column:
    stated = [column for column in columns if role(column) == "z"]
    stated = stated or [c for c in others if re.match(HORIZON_TITLE, name_key(c.name))]
    along_well = [column for column in stated if column.heading.reference in ("MD", "TVD")]
    usable = [column for column in stated if column not in along_well]
    if along_well and wanted == "time":  # Beside these, a bare Z is a depth too.
        usable = [column for column in usable if domain(column) == "time"]
    if along_well and not usable and "well" not in map(role, columns):
        raise InputError(
            f"its {along_well[0]} is a depth below a rig floor. Export it in the survey's domain "
            "or, if it is below a depth survey's datum, title it Depth."
        )
    if along_well and not usable:
        raise NotPicks(
            f"its {along_well[0]} is a depth in a well, and no time-depth table ties that to the "
            f"survey. Give the tops with X, Y and {'TWT' if wanted == 'time' else 'TVDSS'}."
        )
    attributes = [column for column in columns if role(column) == "attribute"]
    if attributes and not usable:
        raise NotPicks(
            f"holds {attributes[0]}, and no time or depth. A horizon needs a column titled Z, TWT "
            "or Depth."
        )
    best = [column for column in usable if domain(column) == wanted]
    best = best or [column for column in usable if not domain(column)] or usable[:1]
    if not best and not others and "line" in map(role, columns):
        raise NotPicks(f"{_titles(columns)} say where lines are, and hold no time or depth.")
    if len(best) != 1:
        raise InputError(
            f"cannot tell the picks among {_titles(columns)}. Title just one Z, TWT or Depth."
        )
    return best[0]


def _untitled_roles(columns: list[Column]) -> Roles:
    """One or two pairs that place the pick, then Z and any attributes. A name may lead or end."""
    names = [column for column in columns if _holds_names(column)]
    places = [columns.index(column) for column in names]
    filled = [column for column in columns if column not in names]
    if len(filled) < 3:
        raise NotPicks(
            "holds no picks. A row needs inline, crossline and Z, or X, Y and Z, either side by "
            "side or under those titles."
        )
    if len(filled) > 4 and _number_sticks(*filled[-2:]):
        raise NotPicks("holds fault sticks, as its last two columns count sticks and their nodes.")
    rows = np.column_stack([parse_numbers(column.cells) for column in filled[:4]])
    rows = rows[np.isfinite(rows).all(axis=1)]
    are_large = (np.median(np.abs(rows), axis=0) > MAX_Z).tolist() if len(rows) else []
    has_shotpoints = are_large == [False, True, True, False] or (
        names and are_large == [False, False, True, True] and all(map(_counts, filled[:2]))
    )
    if len(filled) < 5 or not _are_two_places(rows):
        filled = filled[:2] + filled
    elif _unlike_lines(rows[:, :2]) > _unlike_lines(rows[:, 2:]):
        filled = filled[2:4] + filled[:2] + filled[4:]
    # The export of a 2D line has the line's name first, and shot or trace numbers before Z.
    is_by_xy = places[:1] == [0] and are_large == [True, True, False, False]
    has_traces = is_by_xy and filled[0] is filled[2] and _counts(filled[4])
    if has_shotpoints or has_traces or places not in ([], [0], [0, 1], [len(columns) - 1]):
        raise InputError(f"cannot tell its {len(columns)} columns apart. {TITLE_THEM}")
    roles = dict(zip(("inline", "crossline", "x", "y", "z"), filled, strict=False))
    return roles | dict(zip(("name", "line"), names, strict=False))


def with_last_name_joined(columns: list[Column]) -> list[Column]:
    """Untitled columns, with the words that end each row as one name."""
    words = [*takewhile(_holds_names, reversed(columns))][::-1]
    if len(words) < 2:
        return columns
    names = [" ".join(row) for row in zip(*(texts(word.cells) for word in words), strict=True)]
    return [*columns[: -len(words)], Column("", cells=np.array(names, object))]


def _counts(column: Column) -> bool:
    """Whether it nearly always moves by one same step, as a trace number does."""
    steps = np.diff(parse_numbers(column.cells[:1000]))
    return len(steps) > 3 and bool(steps[0]) and bool(np.mean(steps == steps[0]) > 0.9)


def _number_sticks(sticks: Column, nodes: Column) -> bool:
    """Whether they count from 0, and the nodes start again with each stick, as in OpendTect."""
    stick, node = (parse_numbers(column.cells[:1000]) for column in (sticks, nodes))
    is_next = np.diff(stick) == 1
    follows = node[1:] == np.where(is_next, 0, node[:-1] + 1)
    return bool(is_next.any() and node.any() and stick[0] == node[0] == 0 and follows.all())


def _is_numeric(column: Column) -> bool:
    return not np.isnan(parse_numbers(column.cells[:1000])).all()


def _holds_names(column: Column) -> bool:
    words = {str(cell).lower() for cell in column.cells[:1000]} - {"absent"}
    return not _is_numeric(column) and not all(map(NULL_TEXT.fullmatch, words))


def _unlike_lines(pair: np.ndarray) -> tuple[bool, float]:
    return bool((pair % 1).any()), float(np.ptp(pair, axis=0).sum() + np.abs(pair).max())


def _are_two_places(rows: np.ndarray) -> bool:
    """Whether columns 3 and 4 follow from 1 and 2, as line numbers and coordinates do."""
    if not len(rows):
        return False
    if np.median(np.abs(rows[:, 2])) > MAX_Z:
        return bool(np.median(np.abs(rows[:, 2])) < 1e8)
    centred = rows - rows.mean(axis=0)
    first, second = centred[:, :2], centred[:, 2:]
    if not second.any():
        return len(rows) == 1 and rows[0, 0] > MAX_Z and not (rows[0, 2:] % 1).any()
    misfit = second - first @ np.linalg.lstsq(first, second)[0]
    same_shape = np.linalg.matrix_rank(second, rtol=1e-2) == np.linalg.matrix_rank(first, rtol=1e-2)
    return bool(misfit.std() < 0.02 * second.std() and same_shape)


def _titles(columns: list[Column]) -> str:
    return f"its columns ({', '.join(map(str, columns[:12]))})"
