import pandas as pd

import lpgames

HOSTILE = "<script>alert(1)</script>"


def test_labels_stay_text_in_a_notebook():
    table = pd.DataFrame([[3, -1], [-2, 1]], index=[HOSTILE, "down"], columns=["left", "right"])
    solution = lpgames.solve(table)
    verdict = lpgames.check(table, ([0.1, 0.9], [0.9, 0.1]))
    for page in (solution._repr_html_(), verdict._repr_html_()):
        assert "<script" not in page
        assert "&lt;script&gt;" in page


def test_a_solution_reads_as_its_value_and_proof():
    solution = lpgames.solve([[3, -1], [-2, 1]])
    assert str(solution).startswith("Value for player 1: 1/7 = 0.142857142857\n")
    assert "bounds on the value meet" in solution.certificate._repr_html_()
    assert "3/7" in solution._repr_html_()
