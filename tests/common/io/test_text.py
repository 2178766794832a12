import pytest

from common.errors import InputError
from common.io.text import read_text, read_yaml


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_yaml_reads_alike_in_any_unicode_encoding(tmp_path, encoding):
    (tmp_path / "a.yaml").write_text("name: Åre 砂岩\r\n", encoding=encoding)
    assert read_yaml(tmp_path / "a.yaml") == {"name": "Åre 砂岩"}


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_lone_accent_among_numbers_survives(tmp_path, encoding):
    text = "1000.0,23.4,Shale\n" * 200 + "1000.5,25.0,Grès\n"
    (tmp_path / "a.csv").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "a.csv") == text


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("砂岩", "gbk"),
        ("井1", "gbk"),
        ("煤", "gbk"),
        ("苏A", "gbk"),
        ("12П", "cp1251"),
        ("Ю-1", "cp1251"),
        ("南1", "shift_jis"),
        ("Песчаник", "cp1251"),
        ("砂岩、頁岩", "shift_jis"),
        ("사암", "cp949"),
        ("Łężkowice", "cp1250"),
    ],
)
def test_another_code_page_is_refused_until_it_is_named(tmp_path, name, encoding):
    (tmp_path / "a.csv").write_bytes(f"1000.5,{name},20°\n".encode(encoding))
    with pytest.raises(InputError, match=r"a\.csv: is not UTF-8.*--data\.encoding"):
        read_text(tmp_path / "a.csv")
    assert name in read_text(tmp_path / "a.csv", encoding)


@pytest.mark.parametrize(
    "name",
    [
        "Formação",
        "Größe",
        "Blåøy",
        "Å",
        "«Été»",
        "12¼” µs/ft",
        "Pääjärvi",
        "°°°°°°",
        "SÃO",
        "m³/m³",
        "Grès à ciment",
        "Ø-1",
        "20°±2",
    ],
)
def test_western_names_are_no_nonsense(tmp_path, name):
    (tmp_path / "a.csv").write_bytes(f"1000.5,{name}\n".encode("cp1252"))
    assert name in read_text(tmp_path / "a.csv")


@pytest.mark.parametrize("name", ["山1", "太2-3"])
def test_gbk_that_passes_for_utf8_is_refused(tmp_path, name):
    (tmp_path / "a.csv").write_text(f"{name},1000.5", encoding="gbk")
    with pytest.raises(InputError, match="passes for UTF-8"):
        read_text(tmp_path / "a.csv", "gbk")


@pytest.mark.parametrize("text", ["Ω·m φ", "˚C", "Gre\u0300s", "Ș-1", "بئر 1", "\ufeffɽ1", ""])
def test_utf8_is_read_without_a_word(tmp_path, caplog, text):
    (tmp_path / "a.csv").write_text(text, encoding="utf-8")
    assert (read_text(tmp_path / "a.csv"), caplog.text) == (text.lstrip("\ufeff"), "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_unicode_files_may_lie_among_those_of_a_named_code_page(tmp_path, encoding):
    (tmp_path / "a.csv").write_text("砂岩", encoding=encoding)
    assert read_text(tmp_path / "a.csv", "gbk") == "砂岩"


@pytest.mark.parametrize(
    ("data", "encoding", "cause"),
    [
        (b"a", "chinese-ish", "no code page"),
        (b"Gr\xe8,", "gbk", "neither UTF-8 nor gbk"),
        (b"Gr\xe8,", "utf-8", "neither UTF-8 nor utf-8"),
        (b"\x89PNG\0\0\xff", None, "not a text file"),
    ],
)
def test_a_wrong_code_page_is_never_replaced_by_a_guess(tmp_path, data, encoding, cause):
    (tmp_path / "a.csv").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        read_text(tmp_path / "a.csv", encoding)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: &a [1, 1]\nb: [*a, *a]", "line 2.*aliases"),
        ("[" * 5000 + "]" * 5000, "nests deeper"),
        ("a:\n  b: 1\n  b: 2", "line 3.*'b' is given twice"),
        ("a:\n\tb: 1", "line 2"),
    ],
    ids=["alias", "nesting", "repeated key", "tab"],
)
def test_bad_yaml_is_refused_by_cause(tmp_path, text, cause):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_yaml(tmp_path / "a.yaml")
