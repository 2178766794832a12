"""The manual's examples run, its links lead somewhere, and its tables are the results' own."""

import importlib
import re
import shlex
import shutil
from pathlib import Path

import pytest
import segyio
import yaml
from PIL import Image

from benchmarks import tables
from benchmarks.cut_lines import Cut
from benchmarks.synthetic_field import write_synthetic_field
from lithogiat.data.synthetic import write_synthetic_wells
from seisfacies.data.synthetic import write_synthetic_survey
from seisfacies.graph.knowledge import KnowledgeGraph

ROOT = Path(__file__).parents[1]
BRIEF = {
    "seisfacies": ["--trainer.max_steps", "2"],
    "lithogiat": ["--trainer.max_steps", "2", "--data.folds", "1", "--model.trees", "0"],
}


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, flags=re.S)


@pytest.fixture
def users_folder(tmp_path, monkeypatch):
    """The files that the examples name."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    write_synthetic_survey(tmp_path, shape=(32, 40, 48))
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
    write_synthetic_field(Path("field"), shape=(32, 40, 48))
    Path("my_networks.py").write_text(blocks("python.md", "python")[-1], encoding="utf-8")


@pytest.mark.usefixtures("users_folder")
@pytest.mark.parametrize(
    ("page", "result"),
    [
        ("../README.md", "lithology/predictions.csv"),
        ("survey.md", "result/facies.sgy"),
        ("lines.md", "lines_result/misties.csv"),
        ("images.md", "images_result/a_facies.png"),
        ("well-labels.md", "zoned_run/run.json"),
        ("wells.md", "perturbed/perturbation.json"),
        ("python.md", "mine_perturbed/perturbation.json"),
    ],
)
def test_the_examples_run(page, result):
    for code in blocks(page, "python"):
        exec(code, {})
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    in_blocks = re.findall(r"^(?!make).+", "".join(blocks(page, "sh")), flags=re.M)
    for line in in_blocks + re.findall(r"\| `(\w+ \w+ run [^`]+)`", text):
        package, *arguments = shlex.split(line)
        brief = BRIEF[package] if arguments[0] == "fit" else []
        importlib.import_module(f"{package}.__main__").main([*arguments, *brief])
    assert Path(result).exists()


def test_the_example_graph_is_valid():
    graph = KnowledgeGraph.from_plain(yaml.safe_load(blocks("graphs.md", "yaml")[0]), "graphs.md")
    assert graph.age_tiers([0, 1]) == [[0], [1]]


@pytest.mark.parametrize("page", tables.PAGES, ids=lambda page: page.stem)
def test_the_tables_are_generated_from_the_result_files(page):
    assert tables.regenerated(page) == page.read_text(encoding="utf-8")


def test_every_link_leads_to_a_file():
    links = [
        page.parent / target
        for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    ]
    assert links
    assert [link for link in links if not link.exists()] == []
