import pandas as pd

from lpgames.cli.terminal import print_frame


def test_a_narrow_terminal_gets_pages_and_no_broken_numbers(capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("COLUMNS", "30")
    numbers = [str(1000 + place) for place in range(13)]
    print_frame(pd.DataFrame([numbers], index=["row"], columns=list("AKQJT98765432")))
    rows = [line for line in capsys.readouterr().out.splitlines() if line.startswith("row")]
    assert [word for line in rows for word in line.split()[1:]] == numbers
    assert max(map(len, rows)) <= 30


def test_a_long_table_is_cut_in_the_middle(capsys):
    print_frame(pd.DataFrame({"n": range(100)}), most_rows=4)
    lines = capsys.readouterr().out.splitlines()
    assert lines[2:] == ["0", "1", "...", "98", "99", "(96 of 100 rows left out)"]
