"""Gambit's ``.efg`` files: a game tree, node by node in prefix order.

An outcome on an inner node is paid on every path through that node, so the reader adds it to the
terminal nodes below.
"""

import re
from collections.abc import Hashable
from fractions import Fraction
from functools import cache
from pathlib import Path

from lpgames.catalog.tree import Node, TreeGame
from lpgames.core.numbers import MAX_DIGITS, as_fraction
from lpgames.core.progress import log
from lpgames.core.walking import without_garbage_collection
from lpgames.errors import InputError
from lpgames.formats import gambit_syntax as syntax
from lpgames.formats.gambit_syntax import END, LABEL, LIST, WHOLE, Scanner
from lpgames.formats.text import LARGEST_NUMBER, bounded_number, counted
from lpgames.game import Chance, Decision, Terminal

MAX_NODES = 20_000_000
MAX_PLAYERS = 60
CHANCE_ROUNDING = Fraction(1, 10_000)
"""Chance probabilities that sum this close to 1 were rounded for print, and are rescaled."""

_KIND = re.compile(r'[\s,]*+([cpt])(?=[\s"])')
_LONGEST_DENOMINATOR = 10**MAX_DIGITS


@without_garbage_collection()
def read_efg(path: str | Path) -> TreeGame:
    """Read a game tree exactly.

    An information set is named by its number. An action is named by its label, or by its position
    in a set that has an empty or repeated label.
    """
    with syntax.scanning(path) as scanner:
        title, names = syntax.read_prologue(scanner, "EFG", 2, MAX_PLAYERS)
        comment = syntax.unquote(scanner.accept(LABEL) or '""')
        reader = _NodeReader(scanner, len(names))
        nodes = reader.tree()
        scanner.expect(END, "the file to end, since the tree is complete")
    log.info(
        "Read %s: %s, %s, %s.",
        path,
        counted(len(names), "player"),
        counted(len(nodes), "node"),
        counted(len(reader.decisions), "information set"),
    )
    if reader.rescaled:
        log.info("Rescaled %s to sum to 1.", counted(reader.rescaled, "rounded chance move"))
    return TreeGame(nodes, names, title, comment, reader.labels)


class _NodeReader:
    """Reads nodes, remembering the information sets and outcomes that later ones refer to."""

    def __init__(self, scanner: Scanner, players: int) -> None:
        self._scanner = scanner
        self._players = players
        self._nothing = Terminal((Fraction(0),) * players)
        self._outcomes: dict[int, Terminal] = {}
        self._chances: dict[int, Chance] = {}
        self.decisions: dict[tuple[int, int], Decision] = {}
        self.labels: dict[tuple[int, Hashable], str] = {}
        self.rescaled = 0
        # Large files repeat a few lists very often.
        self._actions_in = cache(self._parse_actions)
        self._chance_in = cache(self._parse_chance)
        self._payoffs_in = cache(self._parse_payoffs)

    def tree(self) -> list[Node]:
        nodes: list[Node] = []
        awaited = [self._nothing]  # For each node still to come, what its path has paid.
        while awaited:
            if len(nodes) + len(awaited) > MAX_NODES:
                raise InputError(f"the tree has over {MAX_NODES:,} nodes, which is the limit")
            kind = self._scanner.expect(_KIND, "a node, which begins with c, p or t")
            self._scanner.expect(LABEL, "the node's name, in quotes")
            node = None if kind == "t" else self._decision() if kind == "p" else self._chance()
            paid = self._add(awaited.pop(), self._outcome())
            nodes.append(node or paid)
            if node:
                moves = node.actions if isinstance(node, Decision) else node.outcomes
                awaited += [paid] * len(moves)
        return nodes

    def _description(self) -> str | None:
        """Give the list that follows an optional name. A repeat may leave out both."""
        self._scanner.accept(LABEL)
        return self._scanner.accept(LIST)

    def _decision(self) -> Decision:
        player = int(self._scanner.expect(WHOLE, "the player's number"))
        if not 1 <= player <= self._players:
            raise InputError(f"expected a player from 1 to {self._players}, found {player}")
        number = int(self._scanner.expect(WHOLE, "the information set's number"))
        label, listed = self._scanner.accept(LABEL), self._scanner.accept(LIST)
        known = self.decisions.get((player, number))
        if known is None:
            if listed is None:
                raise self._scanner.unexpected(f"the actions of information set {number}")
            known = Decision(player - 1, self._actions_in(listed), number)
            self.decisions[player, number] = known
            if label and label != '""':
                self.labels[player - 1, number] = syntax.unquote(label)
        elif listed and self._actions_in(listed) != known.actions:
            raise InputError(
                f"expected player {player}'s information set {number} to have the same actions "
                f"as before: {', '.join(known.actions):.200}"
            )
        return known

    def _chance(self) -> Chance:
        number = int(self._scanner.expect(WHOLE, "the chance information set's number"))
        known, listed = self._chances.get(number), self._description()
        if known is None:
            if listed is None:
                raise self._scanner.unexpected(f"the moves of chance information set {number}")
            known = self._chances[number] = self._chance_in(listed)
        elif listed and self._chance_in(listed) != known:
            raise InputError(
                f"expected chance information set {number} to have the same moves and "
                "probabilities as before"
            )
        return known

    def _outcome(self) -> Terminal:
        number = int(self._scanner.expect(WHOLE, "the outcome's number, or 0 for none"))
        known, listed = self._outcomes.get(number) if number else self._nothing, self._description()
        if known is None:
            if listed is None:
                raise self._scanner.unexpected(f"the payoffs of outcome {number}")
            known = self._outcomes[number] = self._payoffs_in(listed)
        elif listed and (again := self._payoffs_in(listed)) is not known and again != known:
            payoffs = syntax.payoff_text(known.payoffs)
            raise InputError(
                f"expected outcome {number} to pay {payoffs:.200}. Other payoffs need a new number"
            )
        return known

    def _add(self, before: Terminal, outcome: Terminal) -> Terminal:
        if before is self._nothing or outcome is self._nothing:
            return outcome if before is self._nothing else before
        pairs = zip(before.payoffs, outcome.payoffs, strict=True)
        totals = tuple(as_fraction(earlier + now) for earlier, now in pairs)
        if any(abs(t) > LARGEST_NUMBER or t.denominator > _LONGEST_DENOMINATOR for t in totals):
            raise InputError(
                f"the payoffs on this path add up past the limit of 1e300 or {MAX_DIGITS:,} digits"
            )
        return Terminal(totals)

    def _parse_actions(self, listed: str) -> tuple[str, ...]:
        if not (labels := syntax.labels_in(listed)):
            raise InputError("expected at least one action, found an empty list")
        return syntax.distinct_names(labels)

    def _parse_payoffs(self, listed: str) -> Terminal:
        words = syntax.items_in(listed)
        syntax.require_payoffs(words, self._players)
        return Terminal(tuple(map(bounded_number, words)))

    def _parse_chance(self, listed: str) -> Chance:
        items = syntax.items_in(listed)
        if not items or len(items) % 2:
            raise InputError("expected a label and a probability for each chance move")
        names = syntax.distinct_names([syntax.unquote(item) for item in items[::2]])
        chances = [bounded_number(word) for word in items[1::2]]
        if min(chances) < 0:
            raise InputError(f"expected no negative probability, found {float(min(chances)):g}")
        total = _bounded_sum(chances)
        if abs(total - 1) > CHANCE_ROUNDING:
            raise InputError(f"expected probabilities that sum to 1, not {float(total):.6g}")
        self.rescaled += total != 1
        return Chance(tuple(zip(names, (chance / total for chance in chances), strict=True)))


def _bounded_sum(chances: list[Fraction]) -> Fraction:
    total = Fraction(0)
    for chance in chances:
        total += chance
        if total.denominator > _LONGEST_DENOMINATOR:
            raise InputError(f"the probabilities add up past the limit of {MAX_DIGITS:,} digits")
    return total
