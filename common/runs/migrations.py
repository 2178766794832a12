"""How a run of an earlier format is read. Its folder is never changed."""

from typing import Any

FORMAT_VERSION = 2


def migrate_manifest(manifest: dict[str, Any]) -> None:
    """Bring the content of run.json up to date, in place. Its `format` stays as it was saved."""
    if manifest["format"] == 1:
        manifest["inputs_sha256"] = None
        saved = manifest.get("preprocessing", {})
        if manifest["package"] == "seisfacies":
            saved |= {"survey_signature": None, "ties": None, "changes": [], "centred": False}
            tops = dict(enumerate(saved.pop("horizons", []), 1))
            for entry in saved.get("classes", []):
                entry |= {"top": tops[entry["value"]]} if entry["value"] in tops else {}
        for well in saved.get("wells", []):
            well["log_hashes"] = well.pop("marks")


def migrate_weights(weights: dict[str, Any], saved_format: int, package: str) -> None:
    """Bring the content of weights.pt up to date, in place."""
    if saved_format == 1 and package == "seisfacies":
        weights["trace_hashes"] = weights.pop("marks")
        weights["pseudo_labelled_hashes"] = weights.pop("guessed_marks")
        weights["label_hashes"] = weights["trace_hashes"][:0]
