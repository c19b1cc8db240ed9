"""Write a game tree as an ``.efg`` file, one node a line, with every description in full."""

from collections.abc import Hashable, Iterator
from functools import cache
from pathlib import Path

from lpgames.catalog.tree import TreeGame
from lpgames.core.numbers import Number, fraction_text
from lpgames.core.output import write_lines
from lpgames.formats.gambit_syntax import label_list, payoff_text, quote, told_apart
from lpgames.game import Chance, Decision


def write_efg(tree: TreeGame, path: str | Path) -> None:
    """Write a tree exactly. Information sets keep their numbers."""
    write_lines(_lines(tree), path)


def _lines(tree: TreeGame) -> Iterator[str]:
    yield f"EFG 2 R {quote(tree.title, prose=True)} {label_list(tree.player_names)}"
    yield quote(tree.comment, prose=True)
    outcomes: dict[tuple[Number, ...], str] = {}
    actions = cache(label_list)
    labels: dict[tuple[int, Hashable], str] = {}
    for player in range(tree.players):
        own = {key: label for key, label in tree.infoset_labels.items() if key[0] == player}
        labels |= dict(zip(own, map(quote, told_apart(own.values())), strict=True))
    chances = 0
    for node in tree.nodes:
        if isinstance(node, Decision):
            label = labels.get((node.player, node.infoset), '""')
            yield f'p "" {node.player + 1} {node.infoset} {label} {actions(tuple(node.actions))} 0'
        elif isinstance(node, Chance):
            chances += 1
            moves = (f"{quote(move)} {fraction_text(chance)}" for move, chance in node.outcomes)
            yield f'c "" {chances} "" {{ {" ".join(moves)} }} 0'
        else:
            line = outcomes.get(payoffs := tuple(node.payoffs))
            if line is None:
                line = f't "" {len(outcomes) + 1} "" {{ {payoff_text(payoffs)} }}'
                outcomes[payoffs] = line
            yield line
