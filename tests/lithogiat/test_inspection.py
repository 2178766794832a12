import subprocess
import sys

from lithogiat.inspection import inspect_wells
from lithogiat.io.options import ReadOptions

LOGS = """\
Well,Depth (ft),GR (API),NPHI (%),ROP,Facies
A,100,10,20,5,Sand
A,100.5,20,,5,Sand
B,200,30,,5,Shale
B,201,40,,5,
"""


def test_coverage_units_classes_and_failures(tmp_path):
    (tmp_path / "logs.csv").write_text(LOGS)
    (tmp_path / "bad.las").write_text("nothing")
    text = inspect_wells(tmp_path, ReadOptions())
    lines = [" ".join(line.split()) for line in text.splitlines()]
    assert lines[1:4] == [
        "Well Top Base Step Unit Rows GR NPHI",
        "A 100.0 100.5 0.5 ft 2 100% API 50% %",
        "B 200.0 201.0 1 ft 2 100% API -",
    ]
    assert {"Left out: ROP", "Sand 2 66.7% 1", "Shale 1 33.3% 1"} <= set(lines)
    assert "bad.las: not a LAS file" in lines[-1]


def test_no_torch_is_imported():
    code = (
        "import sys, lithogiat.inspection, lithogiat.io.writing; sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
