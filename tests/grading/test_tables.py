import pytest

from tools.grading.tables import read_rows


@pytest.mark.parametrize(
    "text",
    [
        'id,name\n007,"Zoë, Z"\n8,\n',
        "\ufeffClass list\r\n\r\n ID ;Name\r\n007;Zoë, Z\r\n;\r\n8\r\n",
        "Term 1, 2027\nname\tid\nZoë, Z\t007\n\t8",
    ],
)
def test_a_roster_as_people_save_it(tmp_path, text):
    (path := tmp_path / "roster.csv").write_bytes(text.encode())
    expected = [{"id": "007", "name": "Zoë, Z"}, {"id": "8", "name": ""}]
    assert read_rows(path, ["id", "name"]) == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"id,name\n7,Z, Zoe\n", "more cells"),
        (b"number,name\n7,Zoe\n", "includes id and name"),
        (b"id,name\n7,Zo\xeb\n", "CSV UTF-8"),
    ],
)
def test_a_roster_that_cannot_be_read_names_the_cause(tmp_path, content, cause):
    (path := tmp_path / "roster.csv").write_bytes(content)
    with pytest.raises(ValueError, match=cause):
        read_rows(path, ["id", "name"])
