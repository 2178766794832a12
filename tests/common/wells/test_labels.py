import pytest

from common.errors import InputError

LEGEND = "~P\nLITH_1. {} :\n"


def test_codes_stay_integers_with_their_legend(las, read):
    las("DEPT.M LITH.", [[1, "1.000"], [2, -999.25], [3, 65000]], extra=LEGEND.format("Sand"))
    wells = read(label="lith")
    assert repr(wells.wells[0].labels.tolist()) == "[1, None, 65000]"
    assert wells.label_names == {1: "Sand"}


def test_a_legend_in_the_curves_description(write, read):
    write("a.las", "~C\nDEPT.M :\nLITH. : Facies (1=Sand, 2=Shaly sand)\n~A\n1 2\n")
    assert read(label="LITH").label_names == {1: "Sand", 2: "Shaly sand"}


def test_legends_that_disagree_turn_codes_into_names(las, read):
    for well, rock in ("A", "Sand"), ("B", "Shale"):
        las("DEPT.M LITH.", [[1, 1]], name=f"{well}.las", well=well, extra=LEGEND.format(rock))
    assert [well.labels[0] for well in read(label="LITH").wells] == ["Sand", "Shale"]


def test_case_and_spacing_variants_are_one_class(write, read):
    names = ["Shaly sand", " SHALY  SAND", "shaly_sand", "Shaly-sand.", "Shaly sand", "-", "N/A"]
    write("a.csv", "Depth,Rock\n" + "".join(f"{i},{name}\n" for i, name in enumerate(names)))
    assert read(label="Rock").wells[0].labels.tolist() == ["Shaly sand"] * 5 + [None] * 2


@pytest.mark.parametrize("values", [[0.25, 0.5, 1], range(200)])
def test_a_continuous_curve_is_refused(las, read, values):
    las("DEPT.M VSH.", enumerate(values))
    with pytest.raises(InputError, match=r"VSH .* continuous curve"):
        read(label="VSH")


def test_a_code_blurred_by_resampling_is_unlabelled_with_a_warning(las, read, caplog):
    las("DEPT.M LITH.", enumerate([1] * 20 + [1.5] + [1.9999999] * 20))
    assert read(label="LITH").wells[0].labels[19:22].tolist() == [1, None, 2]
    assert "such as 1.5, left unlabelled: 1." in caplog.text


def test_a_misspelt_label_lists_the_candidates(las, read):
    las("DEPT.M GR.API FACIES.", [[1, 10, 1]])
    with pytest.raises(InputError, match=r"--data\.label one of: FACIES"):
        read(label="LITH")


def test_the_label_is_never_an_input(las, read):
    las("DEPT.M GR.API RT. ILD.OHMM", [[1, 10, 1, 100]])
    fit = read(label="RT")
    predict = read(curves=fit.used, mnemonics=fit.mnemonics)
    assert fit.wells[0].curves["RDEP"][0] == predict.wells[0].curves["RDEP"][0] == 2
    with pytest.raises(InputError, match="rt is the label"):
        read(label="RT", curves=["GR", "rt"])


@pytest.mark.parametrize(
    ("cells", "unlabelled", "expected"),
    [
        (["Sand", "Unknown", "no data", "?"], None, ["Sand", None, None, None]),
        ([0, 1, -1, -999], None, [0, 1, None, None]),
        ([-1, 1], None, [-1, 1]),
        ([0, 1, -1, 2], 0, [None, 1, -1, 2]),
        ([0, 1, 2, 99], ["0.0", 99], [None, 1, 2, None]),
        (["Sand", "CASING", 0], "casing", ["Sand", None, "0"]),
    ],
)
def test_nulls_are_no_classes(write, read, cells, unlabelled, expected):
    write("a.csv", "Depth,Rock\n" + "".join(f"{i},{cell}\n" for i, cell in enumerate(cells)))
    assert read(label="Rock", unlabelled=unlabelled).wells[0].labels.tolist() == expected


def test_a_code_that_the_legend_calls_undefined_is_no_class(las, read):
    wells = read(
        las("DEPT.M LITH.", [[1, 1], [2, 2]], extra=LEGEND.format("Undefined")), label="LITH"
    )
    assert wells.wells[0].labels.tolist() == [None, 2]
    assert "Taken as no label: 1." in wells.account.lines


def test_the_limits_of_an_integer_are_nulls(write, read):
    path = write("a.csv", "Depth,GR,Rock\n1,50,1\n2,60,-2147483648\n3,70,2147483647\n")
    assert read(path, label="Rock").wells[0].labels.tolist() == [1, None, None]


def test_of_two_spellings_that_are_as_common_the_plainer_names_the_class(write, read):
    path = write("a.csv", "Depth,GR,Rock\n1,50,Sand.\n2,60,Sand\n")
    assert read(path, label="Rock").wells[0].labels.tolist() == ["Sand", "Sand"]
