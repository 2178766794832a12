from common.wells.options import ReadOptions
from lithogiat.__main__ import main
from lithogiat.commands.inspect import inspect_wells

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
    assert {"Left out, as no known log: ROP.", "Sand 2 66.7% 1", "Shale 1 33.3% 1"} <= set(lines)
    assert "bad.las: not a LAS file" in lines[-1]


def test_nothing_is_said_twice(tmp_path, capsys):
    logs = "Depth (m),GR (cps),PE,Facies\n1,10,3,Grès\n2,20,3,Grès\nend,,,\n"
    (tmp_path / "logs.csv").write_text(logs, encoding="cp1252")
    main(["inspect", str(tmp_path)])
    printed = capsys.readouterr().out
    for words in "GR is left out", "rows with no depth", "not UTF-8", "Classes in Facies":
        assert printed.count(words) == 1


def test_wells_with_intervals_but_no_log_are_named(tmp_path):
    (tmp_path / "logs.csv").write_text(LOGS)
    (tmp_path / "core.csv").write_text("well,top (ft),base,rock\nA,100,101,Sand\nGhost,1,2,Sand\n")
    text = inspect_wells(tmp_path, ReadOptions(labels=tmp_path / "core.csv"))
    assert "Wells with intervals but no log: Ghost.\n" in text
