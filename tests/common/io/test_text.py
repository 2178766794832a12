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
    ("name", "encoding", "is_doubtful"),
    [
        ("砂岩", "gbk", True),
        ("Песчаник", "cp1251", True),
        ("砂岩、頁岩", "shift_jis", True),
        ("砂岩", "utf-8", False),
        ("砂岩", "utf-16", False),
        ("µs/ft at 20°C", "cp1252", False),
    ],
)
def test_a_name_is_never_garbled_without_a_word(tmp_path, caplog, name, encoding, is_doubtful):
    (tmp_path / "a.csv").write_bytes(f"1000.5,{name}\n".encode(encoding))
    text = read_text(tmp_path / "a.csv")
    assert ("a.csv is not UTF-8" in caplog.text) == is_doubtful
    assert is_doubtful or name in text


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
