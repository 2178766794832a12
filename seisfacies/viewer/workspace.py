"""The folder in which an interpretation grows.

picks/        what `fit` reads; a folder of sections has a folder for each
imported/     the user's own files, as they were last copied into picks/
runs/N/       the run of each update, with N.log and the picks it was given in N_picks/
exports/N/    the results of each `predict`
viewer.json   the survey's grid, what was imported, its names of 2D lines, and the current run
"""

import json
import logging
import shutil
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from common.errors import InputError
from common.io.outputs import require_empty
from common.runs.folder import Run, open_run
from common.settings import TrainerSettings
from seisfacies.graph.legend import Legend
from seisfacies.io.cube import CubeSurvey
from seisfacies.io.options import ReadOptions
from seisfacies.io.reading import has_masks, open_interpretations
from seisfacies.settings import PACKAGE
from seisfacies.viewer.jobs import Job, flags
from seisfacies.viewer.picking.files import save
from seisfacies.viewer.picking.importing import import_labels
from seisfacies.viewer.picking.picks import Edit, HorizonEdit, Picks, Renaming
from seisfacies.viewer.wells import Wells, open_wells
from seisfacies.well_ties.field import TiedWells

MANIFEST = "viewer.json"
# A quick update's steps: with a horizon or a body that is new to the run, and with none.
FIRST_STEPS, FURTHER_STEPS = 300, 60

Edits = list[tuple[Picks, Edit]]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Setup:
    """What `view` was told, which it passes on to `fit` and `predict`."""

    seismic: Path
    options: ReadOptions
    network: str | None
    trainer: TrainerSettings


class Workspace:
    """The picks, the runs and the job of one viewer. The caller holds the folder's lock.

    Attributes:
        picks: Those on each of the `surveys`.
        revision: Counts the changes to the picks, so that every tab can follow them.
    """

    def __init__(
        self, folder: Path, surveys: list[CubeSurvey], setup: Setup, run: Path | None
    ) -> None:
        self.folder, self.surveys, self.setup = folder.resolve(), surveys, setup
        self._has_sections = setup.seismic.is_dir() or surveys[0].is_picture
        self._manifest = self._open_manifest()
        self.picks = self._picks_in("picks")
        self.wells = Wells(TiedWells([]), [], [])
        self.revision = 0
        self.job: Job | None = None
        self.undoable: list[Edits] = []
        self.redoable: list[Edits] = []
        self._is_awaited = False
        # The same command line again goes on from where the user left off.
        if run and str(run.resolve()) not in self._manifest["given"]:
            self._manifest["given"].append(str(run.resolve()))
            self._manifest["run"] = str(run.resolve())
        runs = self.runs()
        self.choose(self._manifest["run"] if self._manifest["run"] in runs else [None, *runs][-1])

    def open_labels(self, labels: Path | None) -> None:
        if labels or has_masks(self.setup.seismic):
            self._import_from(labels)
        run = self.open_run(self.run) if self.run else None
        self.wells = open_wells(self.surveys, self.picks, labels, self.setup.options, run)

    @property
    def horizons(self) -> list[str]:
        """Those of the wells' tops, and those that are picked."""
        picked = (name for each in self.picks for name in each.horizons)
        return [*dict.fromkeys([*self.wells.horizons, *picked])]

    def _import_from(self, labels: Path | None) -> None:
        """Copy the user's labels among the picks, unless they are as they last were."""
        source = (labels or self.setup.seismic).resolve()
        paths = sorted(source.iterdir()) if source.is_dir() else [source]
        stamps = [f"{path} {path.stat().st_size} {path.stat().st_mtime_ns}" for path in paths]
        if source == self.folder / "picks" or set(stamps) <= set(self._manifest["imported"]):
            return
        whole = replace(self.setup.options, inlines=None, crosslines=None, samples=None)
        names, earlier = [survey.name for survey in self.surveys], self._picks_in("imported")
        for each in open_interpretations(self.setup.seismic, labels, whole, with_wells=False):
            index = names.index(each.survey.name)
            import_labels(each, self.picks[index], earlier[index])
            self._manifest["line_names"] |= each.line_names
            for line in each.account:
                log.info("%s", line)
        self._manifest["imported"] = stamps
        self.choose(self.run)

    def edit(self, edits: Edits) -> None:
        self.undoable.append(self._apply(edits))
        self.redoable.clear()

    def rename(self, name: str, new_name: str | None) -> None:
        """Rename a horizon's picks on every line, or with None delete them."""
        if not (picked := [picks for picks in self.picks if name in picks.horizons]):
            raise InputError(
                f"'{name}' has no picks. For the wells' tops, give --data.top_aliases or "
                "--data.skip_tops."
            )
        if new_name is None:
            cells = [np.flatnonzero(~np.isnan(picks.horizons[name])) for picks in picked]
            edits: list[Edit] = [HorizonEdit(name, each, each * np.nan) for each in cells]
        else:
            for picks in self.picks:
                picks.require_horizon_name(new_name, replacing=name)
            edits = [Renaming(name, new_name)] * len(picked)
        self.edit([*zip(picked, edits, strict=True)])

    def undo(self, redo: bool = False) -> None:
        source, target = (self.redoable, self.undoable) if redo else (self.undoable, self.redoable)
        if source:
            target.append(self._apply(source[-1]))
            source.pop()

    def runs(self) -> dict[str, Path]:
        """The finished runs, oldest first, by their paths from this folder."""
        own = [f"runs/{number}" for number in self._numbers("runs")]
        folders = {key: self.folder / key for key in self._manifest["given"] + own}
        return {key: path for key, path in folders.items() if (path / "metrics.json").is_file()}

    @property
    def run(self) -> str | None:
        """The run that is shown and that the next update goes on from, as a key of `runs`."""
        if self._is_awaited and self.job and self.job.status == "done":
            self.choose(f"runs/{self.job.out.name}")
            self._is_awaited = False
        return self._manifest["run"]

    def open_run(self, key: str | None) -> Run:
        if key not in (runs := self.runs()):
            raise InputError("There is no such run yet. Pick a line, and press Update.")
        return open_run(runs[key], PACKAGE)

    def choose(self, key: str | None) -> None:
        """Make a run the current one. With None, the next update starts afresh."""
        if key is not None:
            self.open_run(key)
        self._manifest["run"] = key
        save(self.folder / MANIFEST, json.dumps(self._manifest, indent=1))

    def update(self, thorough: bool) -> None:
        """Start `fit` on a copy of the picks, so that the user can go on picking."""
        out, setup = self._next("runs"), self.setup
        labels = self._copy_labels(out.with_name(f"{out.name}_picks"))
        data = {"seismic": setup.seismic, "labels": labels} | asdict(setup.options)
        data["line_names"] = self._manifest["line_names"] or None
        trainer, known = setup.trainer, self._names_of_run()
        if known & self._deleted_horizons():  # A run that went on from it would keep them.
            known = set()
        if not thorough:
            data["well_folds"] = 0
            names = {*self.horizons, *(name for picks in self.picks for name in picks.classes)}
            steps = trainer.max_steps or (FURTHER_STEPS if known >= names else FIRST_STEPS)
            trainer = replace(trainer, max_steps=steps)
        arguments = self._flags(data, trainer)
        if known:
            arguments.append(f"--from_run={self.open_run(self.run).folder}")
        self.job, self._is_awaited = Job("fit", arguments, out), True

    def export(self) -> None:
        """Start `predict` with the current run."""
        out, setup = self._next("exports"), self.setup
        paths = [str(self.open_run(self.run).folder), str(setup.seismic.resolve())]
        arguments = self._flags(
            asdict(setup.options),
            replace(setup.trainer, max_steps=None, max_epochs=None, base_steps=None),
        )
        self.job, self._is_awaited = Job("predict", paths + arguments, out), False

    def exports(self) -> dict[str, Path]:
        folders = {
            f"exports/{n}": self.folder / "exports" / str(n) for n in self._numbers("exports")
        }
        return {key: path for key, path in folders.items() if (path / "report.html").is_file()}

    def _apply(self, edits: Edits) -> Edits:
        """Return the edits that undo these."""
        self.revision += 1
        return [(picks, picks.apply(edit)) for picks, edit in edits]

    def _copy_labels(self, folder: Path) -> Path:
        """Fill a new folder with the picks, and with the wells' tables."""
        if any(path.is_file() for path in (self.folder / "picks").rglob("[!.]*")):
            shutil.copytree(self.folder / "picks", folder)
        elif not self.wells.tables:
            raise InputError("There are no picks yet. Name a horizon, and pick it on a line.")
        folder.mkdir(parents=True, exist_ok=True)
        for table in self.wells.tables:
            if table.resolve().parent != self.folder / "picks":
                is_taken = (folder / table.name).exists()
                shutil.copyfile(table, folder / ("wells_" * is_taken + table.name))
        return folder

    def _picks_in(self, name: str) -> list[Picks]:
        folder, is_lone = self.folder / name, not self._has_sections
        return [
            Picks(folder if is_lone else folder / s.name, s.cube.geometry) for s in self.surveys
        ]

    def _deleted_horizons(self) -> set[str]:
        earlier = self._picks_in("imported") + self._picks_in(f"{self.run}_picks")
        return {name for picks in earlier for name in picks.horizons} - {*self.horizons}

    def _names_of_run(self) -> set[str]:
        if not self.run:
            return set()
        legend = Legend.from_plain(self.open_run(self.run).preprocessing)
        tables = legend.classes, legend.horizons, legend.tops, legend.bases
        return {str(each) for table in tables for pair in table.items() for each in pair}

    def _flags(self, data: dict[str, Any], trainer: TrainerSettings) -> list[str]:
        usual = asdict(TrainerSettings())
        given = {name: value for name, value in asdict(trainer).items() if value != usual[name]}
        model = {"network": self.setup.network}
        return [*flags("data", data), *flags("model", model), *flags("trainer", given)]

    def _next(self, kind: str) -> Path:
        if self.job and self.job.status == "running":
            raise InputError("One job runs at a time. Wait for this one, or cancel it.")
        return self.folder / kind / str(max(self._numbers(kind), default=0) + 1)

    def _numbers(self, kind: str) -> list[int]:
        """The numbers in use, by finished jobs and by others."""
        starts = {path.stem.partition("_")[0] for path in (self.folder / kind).glob("*")}
        return sorted(int(start) for start in starts if start.isdecimal())

    def _open_manifest(self) -> dict[str, Any]:
        path, grid = self.folder / MANIFEST, self.surveys[0].cube.geometry.extent
        grid = "sections" if self._has_sections else grid
        manifest: dict[str, Any] = {"grid": grid, "imported": [], "given": [], "run": None}
        manifest["line_names"] = {}
        if not path.exists():
            require_empty(self.folder)
            return manifest
        with suppress(ValueError, TypeError):  # It holds nothing that cannot be chosen again.
            manifest |= json.loads(path.read_bytes())
        if manifest["grid"] != grid:
            raise InputError(
                f"{self.folder} holds picks on another survey ({manifest['grid']}). "
                "Give a new --out."
            )
        return manifest
