import json
from dataclasses import replace
from pathlib import Path

from common.runs.compare import compare_runs
from common.runs.folder import open_run

SAVED = Path(__file__).parents[2] / "saved_runs" / "lithogiat_1"


def test_runs_differ_by_their_format_and_not_by_a_path_or_a_newer_setting(tmp_path, caplog):
    caplog.set_level("INFO")
    old = open_run(SAVED, "lithogiat")
    metrics = {
        split: scores | {"newer": 0.5} if isinstance(scores, dict) else scores
        for split, scores in old.metrics.items()
    }
    new = [
        replace(old, format=2, metrics=metrics, config=old.config | {"data": data})
        for wells in (None, str(tmp_path))
        for data in [old.config["data"] | {"wells": wells, "tops": None}]
    ]
    scores = compare_runs([*new, old], tmp_path)
    assert scores["variant"].tolist() == ["giat", "giat", "giat, format 1"]
    assert "most confident 50%" in caplog.text
    written = json.loads((tmp_path / "comparison.json").read_bytes())
    assert [row["newer"] for row in written] == [0.5, 0.5, None]
