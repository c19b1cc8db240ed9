"""Fixtures for the tests of files."""

import pytest


@pytest.fixture
def saved(tmp_path):
    def save(text, name="given.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return save
