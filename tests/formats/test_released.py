"""What earlier releases stored must still open."""

import json

import pytest

FOLDERS = {
    "poker": "one-card-poker",
    "push-fold": "push-fold",
    "river": "river-polarised.toml",
    "pig": "pig -p goal=6",
    "correlated": "chicken.csv",
}


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_folder_of_version_1_verifies_with_its_own_values(folder, cli, root, monkeypatch):
    monkeypatch.chdir(root / "tests" / "data" / "released" / "0.1.0")
    verdict = cli("verify", *FOLDERS[folder].split(), folder, "--json").json
    with open(f"{folder}/summary.json") as file:
        assert verdict["values"] == pytest.approx(json.load(file)["values"], abs=1e-9)
    assert verdict["ok"]
