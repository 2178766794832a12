"""Run folders: all that a trained model needs, in files that load without executing code.

run.json       format version, package, data fingerprint, preprocessing and classes
config.yaml    the resolved settings
weights.pt     tensors alone
metrics.json   scores; written last, so its presence marks the run as finished
checkpoints/   only while unfinished
"""

import hashlib
import io
import json
import logging
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from common.errors import InputError
from common.io.outputs import SCRATCH, locked_folder, require_empty, staged
from common.reports.warnings import kept_warnings
from common.runs.migrations import FORMAT_VERSION, migrate_manifest, migrate_weights
from common.settings import Hardware, flatten, plain

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    """A finished run.

    Attributes:
        folder: Where it is.
        config: The settings of its `fit`, as plain data.
        preprocessing: What else prediction needs: classes, statistics, the graph.
        metrics: The content of metrics.json.
        fingerprint: A hash of the inputs that it was trained on.
        checksum: The SHA-256 of its weights.
        package: The package that trained it.
        format: The format that it was saved in.
        warnings: Those of its `fit`.
    """

    folder: Path
    config: dict[str, Any]
    preprocessing: dict[str, Any]
    metrics: dict[str, Any]
    fingerprint: str
    checksum: str
    package: str
    format: int
    warnings: Sequence[str] = ()

    def weights(self) -> dict[str, Any]:
        import torch

        weights = torch.load(self.folder / "weights.pt", map_location="cpu", weights_only=True)
        migrate_weights(weights, self.format, self.package)
        return weights

    @property
    def name(self) -> str:
        return self.folder.resolve().name

    def __fspath__(self) -> str:
        """A run serves wherever its folder's path does."""
        return str(self.folder)


def open_run(folder: Path, package: str) -> Run:
    """Open a finished run of `package`, or say why `folder` is not one."""
    folder = Path(folder)
    if not (folder / "run.json").is_file():
        raise InputError(f"{folder} is not a run folder. Name the --out of a `{package} fit`.")
    manifest = _read_manifest(folder, package)
    if not (folder / "metrics.json").is_file():
        raise InputError(f"{folder} is unfinished. Give its `{package} fit` command again.")
    with refusing_damage(folder):
        if _sha256(folder / "weights.pt") != manifest["weights_sha256"]:
            raise ValueError("weights.pt does not match its checksum")
        metrics = json.loads((folder / "metrics.json").read_bytes())
        config, preprocessing = manifest["config"], manifest["preprocessing"]
        hashes = manifest["fingerprint"], manifest["weights_sha256"]
        saved_format, warnings = manifest["format"], manifest.get("warnings", ())
        return Run(folder, config, preprocessing, metrics, *hashes, package, saved_format, warnings)


class RunDraft:
    """A run folder that `fit` is filling. Of DDP's processes, only the main one writes."""

    def __init__(self, folder: Path, manifest: dict[str, Any], is_main: bool = True) -> None:
        self.is_main = is_main
        self.folder = folder
        self.manifest = manifest
        self.package: str = manifest["package"]
        self.config: dict[str, Any] = manifest["config"]
        self.checkpoints = folder / "checkpoints"

    @property
    def is_finished(self) -> bool:
        return (self.folder / "metrics.json").exists()

    @contextmanager
    def finish(self, metrics: dict[str, Any]) -> Iterator[Path]:
        """Yield a folder for the model and the report, then mark the run as finished."""
        with staged(self.folder) as scratch:
            yield scratch
        with staged(self.folder) as scratch:
            write_json(scratch / "metrics.json", metrics)
        self.tidy()

    def tidy(self) -> None:
        """Delete what only an unfinished run needs."""
        for folder in self.checkpoints, self.folder / SCRATCH:
            shutil.rmtree(folder, ignore_errors=True)

    def save_model(
        self, scratch: Path, weights: dict[str, Any], preprocessing: dict[str, Any]
    ) -> None:
        """Write the model into the folder that `finish` yields."""
        tensors = {name: each.cpu() for name, each in weights.items()}
        (scratch / "weights.pt").write_bytes(tensor_bytes(tensors))
        model = {"preprocessing": preprocessing, "weights_sha256": _sha256(scratch / "weights.pt")}
        write_json(scratch / "run.json", self.manifest | model | {"warnings": kept_warnings()})


@contextmanager
def start_run(
    folder: Path, package: str, config: dict[str, Any], fingerprint: str, inputs: str = ""
) -> Iterator[RunDraft]:
    """Claim `folder` for a new run, or for the same run begun or finished earlier.

    Args:
        folder: The user's --out.
        package: The package that trains.
        config: The arguments of `fit` by name, dataclasses included.
        fingerprint: Tells one data set from another, in any release and wherever its files lie.
        inputs: All else that the result depends on, or a hash of it, such as the classes' names.
    """
    if config.get("seed_everything", 0) < 0:
        raise InputError("--seed_everything cannot be negative.")
    manifest = {
        "format": FORMAT_VERSION,
        "package": package,
        "fingerprint": fingerprint,
        "inputs_sha256": hashlib.sha256(inputs.encode()).hexdigest(),
        "config": plain(config),
    }
    draft = RunDraft(Path(folder), manifest, config.get("trainer", Hardware()).is_main_process)
    if not draft.is_main:
        yield draft
        return
    with locked_folder(draft.folder):
        if (draft.folder / "run.json").exists():
            _require_resumable(draft)
        else:
            require_empty(draft.folder)
        if draft.is_finished:
            draft.tidy()
            log.info("%s is already trained, with these settings and data.", draft.folder)
        else:
            with staged(draft.folder) as scratch:
                write_json(scratch / "run.json", manifest)
            # Only after run.json, which lets the same command back into the folder.
            with staged(draft.folder) as scratch:
                text = yaml.safe_dump(draft.config, sort_keys=False, allow_unicode=True)
                (scratch / "config.yaml").write_text(text, encoding="utf-8")
        yield draft


def write_json(path: Path, content: Any) -> None:
    path.write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def tensor_bytes(content: dict[str, Any]) -> bytes:
    """Save through memory, as torch's own writer reports a full disk as a failed assertion."""
    import torch

    buffer = io.BytesIO()
    torch.save(content, buffer)
    return buffer.getvalue()


def _require_resumable(draft: RunDraft) -> None:
    """Refuse a folder whose training so far is not this run's."""
    earlier = _read_manifest(draft.folder, draft.package)
    if not (draft.is_finished or any(draft.checkpoints.rglob("*.ckpt"))):
        return
    if earlier["format"] < FORMAT_VERSION and not draft.is_finished:
        raise InputError(f"An earlier release began {draft.folder}. Give a new --out.")
    old = flatten(earlier["config"])
    changed = [
        f"--{key} {old[key]}"
        for key, value in flatten(draft.config).items()
        if value != old.get(key, value) and is_result_setting(key, value)
    ]
    hashes = "fingerprint", "inputs_sha256"
    if changed or any(earlier[key] not in (None, draft.manifest[key]) for key in hashes):
        cause = f"other settings ({', '.join(changed[:3])})" if changed else "other data"
        raise InputError(f"{draft.folder} holds a run with {cause}. Give a new --out.")


def is_result_setting(key: str, value: Any) -> bool:
    """Whether a setting bears on the result. A path does not: the fingerprint has its content.

    Nor does the kind of device, so that a run that outgrows its GPU can finish on the CPU.
    """
    first = value[0] if isinstance(value, list) and value else value
    is_path = isinstance(first, str) and Path(first).is_absolute()
    return not is_path and key not in ("trainer.enable_progress_bar", "trainer.accelerator")


def _read_manifest(folder: Path, package: str) -> dict[str, Any]:
    with refusing_damage(folder):
        manifest = json.loads((folder / "run.json").read_bytes())
        if manifest["format"] > FORMAT_VERSION:
            raise InputError(
                f"{folder} has run format {manifest['format']}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade {package}."
            )
        if missing := {"package", "config", "fingerprint"} - set(manifest):
            raise ValueError(f"run.json has no {min(missing)}")
        migrate_manifest(manifest)
    if (owner := manifest["package"]) != package:
        raise InputError(f"{folder} is a {owner} run. Open it with {owner}, not {package}.")
    return manifest


@contextmanager
def refusing_damage(folder: Path) -> Iterator[None]:
    """Blame the run folder for whatever in it cannot be read."""
    try:
        yield
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, FileNotFoundError) as error:
        raise InputError(f"{folder} is damaged ({error}). Copy it again, or retrain.") from error


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
