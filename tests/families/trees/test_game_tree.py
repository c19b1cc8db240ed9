from contextlib import contextmanager

import pytest

from lpgames.catalog import OneCardPoker
from lpgames.core import progress, walking
from lpgames.errors import TooLargeError
from lpgames.families.trees.solve.sequence_form import sequence_form
from lpgames.families.trees.verify.histories import list_histories
from lpgames.formats.unfolding import unfold

KUHN = OneCardPoker(cards=3)


class Undeclared(OneCardPoker):
    """A subclass declares no size, so only a walk finds that it is too large."""


@pytest.fixture
def events():
    seen = []

    @contextmanager
    def listener(label, total):
        try:
            yield seen.append
        finally:
            seen.append("closed")

    with progress.listening(listener):
        yield seen


@pytest.mark.parametrize("walk", [sequence_form, list_histories, unfold])
def test_only_a_long_walk_reports_progress(walk, events, monkeypatch):
    walk(KUHN)
    assert events == []
    monkeypatch.setattr(walking, "_NODES_A_REPORT", 25)
    walk(KUHN)  # 58 nodes
    assert events == [25, 25, "closed"]


def test_a_refused_walk_closes_its_report(events, monkeypatch):
    monkeypatch.setattr(walking, "_NODES_A_REPORT", 25)
    with pytest.raises(TooLargeError):
        sequence_form(Undeclared(cards=3), most_nodes=40)
    assert events == [25, "closed"]
