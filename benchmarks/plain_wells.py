"""What a practitioner would write instead of `lithogiat`: lasio, XGBoost, and the same outputs.

python -m benchmarks.plain_wells train FOLDER LABEL MODEL.json
python -m benchmarks.plain_wells predict MODEL.json FOLDER OUT
"""

import base64
import io
import sys
from pathlib import Path

import lasio
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from xgboost import XGBClassifier

CURVES = ["GR", "RHOB", "NPHI", "DTC", "PEF", "RDEP", "RMED", "SP", "CALI"]


def features(logs: pd.DataFrame) -> np.ndarray:
    curves = logs.reindex(columns=CURVES)
    around = [curves.shift(1), curves.shift(-1), curves.rolling(15, 1, center=True).mean()]
    return np.column_stack([curves, *around, curves.diff(), curves.rank(pct=True), curves.index])


def train(folder: str, label: str, model: str) -> None:
    wells = [lasio.read(path).df() for path in sorted(Path(folder).glob("*.las"))]
    labels = np.concatenate([well[label] for well in wells])
    known = np.isfinite(labels)
    inputs = np.concatenate([features(well) for well in wells])[known]
    XGBClassifier(n_estimators=150).fit(inputs, pd.factorize(labels[known])[0]).save_model(model)


def predict(model: str, folder: str, out: str) -> None:
    classifier = XGBClassifier()
    classifier.load_model(model)
    Path(out).mkdir()
    tables, pictures = [], []
    for path in sorted(Path(folder).glob("*.las")):
        source = lasio.read(path)
        logs = source.df()
        probabilities = classifier.predict_proba(features(logs))
        answers = {"lithology": probabilities.argmax(1), "confidence": probabilities.max(1)}
        table = pd.DataFrame({"well": source.well.WELL.value, "depth": logs.index} | answers)
        tables.append(table.join(pd.DataFrame(probabilities).round(4)))
        pictures.append(_log_plot(logs, table))
        result = lasio.LASFile()
        result.well = source.well
        curves = {"DEPT": table.depth, "LITH": table.lithology, "LITH_CONF": table.confidence}
        for name, values in (curves | {"LITH_FLAG": table.confidence < 0.5}).items():
            result.append_curve(name, values.to_numpy(float))
        result.write(str(Path(out) / path.name))
    table = pd.concat(tables, ignore_index=True)
    table.to_csv(Path(out) / "predictions.csv", index=False)
    beds = table.groupby(["well", table.lithology.diff().ne(0).cumsum().rename("bed"), "lithology"])
    beds.depth.agg(["min", "max"]).to_csv(Path(out) / "intervals.csv")
    (Path(out) / "report.html").write_text("\n".join(pictures), encoding="utf-8")


def _log_plot(logs: pd.DataFrame, table: pd.DataFrame) -> str:
    curves = [name for name in CURVES if name in logs]
    figure, picture = Figure((11, 8)), io.BytesIO()
    *tracks, last = figure.subplots(1, len(curves) + 1, sharey=True)
    for axes, name in zip(tracks, curves, strict=True):
        axes.plot(logs[name], logs.index, linewidth=0.5)
        axes.set_title(name)
    extent = 0, 1, logs.index[-1], logs.index[0]
    last.imshow(table[["lithology"]], extent=extent, aspect="auto", interpolation="nearest")
    figure.savefig(picture, format="png")
    return f'<img src="data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}">'


if __name__ == "__main__":
    (train if sys.argv[1] == "train" else predict)(*sys.argv[2:])
