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
            migrate_config(manifest["config"])
            tops = dict(enumerate(saved.pop("horizons", []), 1))
            for entry in saved.get("classes", []):
                entry |= {"top": tops[entry["value"]]} if entry["value"] in tops else {}
        if manifest["package"] == "lithogiat" and saved:
            _migrate_wells(saved)


def migrate_config(config: dict[str, Any]) -> None:
    """Bring a run's settings up to date, in place. config.yaml names no format, so a key tells."""
    if isinstance(data := config.get("data"), dict) and "self_training" in data:
        del data["self_training"]
        config["model"] = {"layout": "paper", "sample_stride": 1} | (config.get("model") or {})


def _migrate_wells(saved: dict[str, Any]) -> None:
    """A format 1 run keeps its features, its codes and its answers."""
    for well in saved["wells"]:
        well["log_hashes"] = well.pop("marks")
    saved["logs"] |= {"surroundings": [5, 19, 157], "separations": [], "offset_classes": []}
    labels = [entry["value"] for entry in saved["classes"]]
    are_names = any(isinstance(label, str) for label in labels)
    saved["codes"] = list(range(1, len(labels) + 1)) if are_names else labels
    saved |= {"sparse_temperatures": [saved["temperature"]] * 2, "thickness_error": 1.0}
    saved |= {"confidence_line": [1.0, 0.0], "tree_share": 0, "earlier": None}
    saved |= {"one_well_odds": 0.0, "class_wells": [0] * len(labels)}
    saved["labelled_samples"] = len(saved["wells"]) * saved["logs"]["well_length"]  # At most.
    saved |= {"checks_curves": False, "unlabelled_minerals": []}


def migrate_weights(weights: dict[str, Any], saved_format: int, package: str) -> None:
    """Bring the content of weights.pt up to date, in place."""
    if saved_format == 1 and package == "seisfacies":
        weights["trace_hashes"] = weights.pop("marks")
        weights["pseudo_labelled_hashes"] = weights.pop("guessed_marks")
        weights["label_hashes"] = weights["trace_hashes"][:0]
    if saved_format == 1 and package == "lithogiat":
        weights["novelty.classes"] = weights["novelty.radius"].new_zeros(0)
