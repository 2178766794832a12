"""The manual's examples run, its links lead somewhere, and its tables are the results' own."""

import importlib
import os
import re
import shlex
import shutil
from dataclasses import fields
from pathlib import Path

import pandas as pd
import pytest
import segyio
import yaml
from PIL import Image

import lithogiat.settings
import seisfacies.settings
from benchmarks import examples, tables
from benchmarks.cut_lines import Cut
from common.settings import TrainerSettings
from lithogiat.data.synthetic import write_synthetic_wells
from seisfacies.data.synthetic import write_synthetic_survey
from seisfacies.graph.knowledge import KnowledgeGraph

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").glob("*.md")]
BRIEF = {
    "seisfacies": ["--trainer.max_steps", "2"],
    "lithogiat": ["--trainer.max_steps", "2", "--data.folds", "1", "--model.trees", "0"],
}


def text_of(page):
    return (ROOT / "docs" / page).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", text_of(page), flags=re.S)


def give(command):
    program, *arguments = shlex.split(command)
    if program == "cd":
        os.chdir(*arguments)
    elif command.startswith("python -m benchmarks.examples "):
        examples.write_examples(Path(arguments[-1]))
    elif program not in ("make", "python"):  # Those install, or run benchmarks.
        brief = BRIEF[program] if arguments[0] == "fit" else []
        importlib.import_module(f"{program}.__main__").main([*arguments, *brief])


def follow(page, capsys):
    """Run a page's examples in order. What it shows of `inspect` must be what is printed."""
    command = ""
    for language, code in re.findall(r"```(\w+)\n(.*?)```", text_of(page), flags=re.S):
        if language == "python":
            exec(code, {"__name__": "example"})
        elif language == "sh":
            for command in code.splitlines():
                give(command)
        elif language == "text" and " inspect " in command:
            shown = set(code.splitlines()) - {"..."}
            assert shown - set(capsys.readouterr().out.splitlines()) == set()
    for command in re.findall(r"\| `(\w+ \w+ run [^`]+)`", text_of(page)):
        give(command)


@pytest.fixture
def users_folder(tmp_path, monkeypatch):
    """The files that the examples name."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    write_synthetic_survey(tmp_path, shape=(32, 40, 48), gas=True)
    Path("train").rename("picks")
    Path("test").rename("other_picks")
    for folder in "lines", "line_picks", "images", "masks":
        Path(folder).mkdir()
    cube = segyio.tools.cube("survey.sgy")
    for name, cut in {"a": Cut((16, 0), (16, 39)), "b": Cut((0, 9), (31, 9))}.items():
        cut.write(Path(f"lines/{name}.sgy"), cube)
    Path("line_picks/top.csv").write_text(
        "Line,CDP,Z\n" + "".join(f"a,{n},80\n" for n in range(1, 41))
    )
    Image.fromarray((128 + cube[16].T / 30).astype("u1")).save("images/a.png")
    shutil.copy("picks/inline_116_mask.png", "masks/a.png")
    write_synthetic_wells(tmp_path, wells=5, samples=200)
    Path("train").rename("wells")
    shutil.copy(next(Path("test").rename("new_wells").iterdir()), "new.las")
    Path("my_networks.py").write_text(blocks("python.md", "python")[-1], encoding="utf-8")


@pytest.mark.usefixtures("users_folder")
@pytest.mark.parametrize(
    ("page", "result"),
    [
        ("../README.md", "lithology/predictions.csv"),
        ("lines.md", "lines_result/misties.csv"),
        ("attributes.md", "result/facies.sgy"),
        ("images.md", "images_result/a_facies.png"),
        ("python.md", "mine_perturbed/perturbation.json"),
    ],
)
def test_the_examples_run(page, result, capsys):
    follow(page, capsys)
    assert Path(result).exists()


@pytest.mark.usefixtures("users_folder")
def test_the_checks_of_a_lithology_run(capsys):
    give("lithogiat fit --data.wells wells --data.label LITH --out run")
    follow("lithology.md", capsys)
    assert Path("perturbed/perturbation.json").exists()


@pytest.mark.parametrize(
    ("pages", "result"),
    [
        (["survey.md", "well-labels.md"], "zoned_run/run.json"),
        (["research.md"], "adam/report.html"),
    ],
)
def test_a_walk_through_needs_no_files_but_its_own(pages, result, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("seisfacies.commands.view.serve", lambda *_: None)
    for page in pages:
        follow(page, capsys)
    assert Path(result).exists()


def test_the_wells_walk_through_finds_its_three_problems(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    follow("wells.md", capsys)
    assert "A-2 at 2032.5 to 2165.3 m by -1.5 m" in Path("run/report.html").read_text("utf-8")
    reasons = pd.read_csv("result/predictions.csv").query("well == 'A-5'")["reason"]
    assert {"frozen: RDEP", "unlabelled, like halite"} <= set(reasons)


def test_the_example_graph_is_valid():
    graph = KnowledgeGraph.from_plain(yaml.safe_load(blocks("graphs.md", "yaml")[0]), "graphs.md")
    assert graph.age_tiers([0, 1]) == [[0], [1]]


@pytest.mark.parametrize("page", tables.PAGES, ids=lambda page: page.stem)
def test_the_tables_are_generated_from_the_result_files(page):
    assert tables.regenerated(page) == page.read_text(encoding="utf-8")


def anchors(page):
    headings = re.findall(r"^#+ (.+)", text_of(page), flags=re.M)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


def test_every_link_leads_to_a_file_and_its_heading():
    links = [
        (page.parent / (target or page.name), anchor)
        for page in PAGES
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page))
    ]
    assert links
    assert [file for file, _ in links if not file.exists()] == []
    assert [
        (file, anchor) for file, anchor in links if anchor and anchor not in anchors(file)
    ] == []


def test_every_option_exists():
    seismic, wells = seisfacies.settings, lithogiat.settings
    groups = {
        "data": [seismic.DataSettings, wells.DataSettings],
        "model": [seismic.ModelSettings, seismic.LoadSettings, wells.ModelSettings],
        "trainer": [TrainerSettings],
    }
    known = {f"{g}.{each.name}" for g in groups for kind in groups[g] for each in fields(kind)}
    named = {option for page in PAGES for option in re.findall(r"--(\w+\.\w+)", text_of(page))}
    assert named
    assert named - known == set()
