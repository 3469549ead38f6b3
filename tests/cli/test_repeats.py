import pytest


@pytest.mark.parametrize(
    ("options", "warning"),
    [
        (
            "--label a --label=b",
            "--label is given 2 times, but takes one value. Using the last: 'b'",
        ),
        ("--learner j48 --learner smo", "Using the last: 'smo'"),
        ("--out other", "--out is given 2 times"),
        ("--header --no-header", "Using the last: '--no-header'"),
    ],
)
def test_an_option_given_twice_names_the_value_used(cli, tmp_path, options, warning):
    arguments = tmp_path / "none.csv", "-o", tmp_path / "m", *options.split()
    assert warning in cli("train", *arguments, code=1).err


def test_a_list_or_a_flag_may_be_repeated(cli, tmp_path):
    options = "--text", "a", "--text", "b", "--binary", "--binary", "-o", tmp_path / "m"
    assert "Warning" not in cli("train", tmp_path / "none.csv", *options, code=1).err
