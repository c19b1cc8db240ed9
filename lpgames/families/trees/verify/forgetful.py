"""Best responses for a player without perfect recall.

The responder's payoff is a polynomial in their probabilities, with a term for each way that they
can move. It is linear in an information set that no play meets twice, so a pure choice is best
there, and we search those choices by branch and bound. The bound is the best payoff with memory
restored; when that plan happens to agree with itself, it is the answer. What is left at the
information sets where the player is *absent-minded* may need a lottery, and `bernstein` bounds it.

The problem is NP-hard (Koller and Megiddo, 1992), so the work is limited.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from fractions import Fraction

from gmpy2 import mpq

from lpgames.core.exact import Rational
from lpgames.core.numbers import as_fraction
from lpgames.errors import TooLargeError
from lpgames.families.trees.verify import bernstein
from lpgames.families.trees.verify.bernstein import Maximum, Move, Point, Polynomial
from lpgames.families.trees.verify.histories import Histories
from lpgames.families.trees.verify.responses import reach_probabilities

MOST_STEPS = 20_000_000
"""A step is one move in one term of the polynomial, read once."""

MOST_NESTED_CHOICES = 300

GAP_SHARE = Fraction(1, 10**12)
"""Bounds for an absent-minded player aim at this share of the stakes."""


def forgetful_response(
    histories: Histories,
    probability: Sequence[Rational],
    free: Collection[int],
    payoffs: Sequence[Rational],
) -> Maximum:
    """Maximise `payoffs`, one a leaf, over behaviour at the information sets in `free`.

    The bounds are equal unless the responder is absent-minded. The result's `point` earns the
    lower one, and has probabilities for each index in `free`.

    >>> from lpgames.catalog.table import as_table
    >>> from lpgames.families.trees.verify.histories import list_histories
    >>> histories = list_histories(as_table([[3, -1], [-2, 5]]))
    >>> forgetful_response(histories, [0] * 4, [0, 1], [3, -1, -2, 5]).upper
    Fraction(5, 1)
    """
    search = _Search([len(infoset.actions) for infoset in histories.infosets])
    lower, upper, point = search.maximise(
        _polynomial(histories, probability, set(free), payoffs, search)
    )
    return Maximum(lower, upper, {index: point.get(index, search.pure(index, 0)) for index in free})


def visits_and_worths(
    histories: Histories, probability: Sequence[Rational], payoffs: Sequence[Rational]
) -> tuple[list[Rational], list[Rational]]:
    """Give, by move, how often play comes to it, and the payoff after it summed over those times.

    An absent-minded player can come to a move more than once.
    """
    reach = reach_probabilities(histories, probability)
    value: list[Rational] = [0] * len(reach)
    for (leaf, _), payoff in zip(histories.leaves, payoffs, strict=True):
        value[leaf] = payoff
    visits, worths = [0] * len(probability), [0] * len(probability)
    for node in reversed(range(1, len(reach))):
        parent, move = histories.parent[node], histories.move[node]
        value[parent] += probability[move] * value[node]
        visits[move] += reach[parent]
        worths[move] += reach[parent] * value[node]
    return visits, worths


def _polynomial(
    histories: Histories,
    probability: Sequence[Rational],
    free: set[int],
    payoffs: Sequence[Rational],
    search: "_Search",
) -> Polynomial:
    weights: list[Rational] = [1]
    paths: list[tuple[Move, ...]] = [()]
    for parent, move in histories.edges():
        weight, path, index = weights[parent], paths[parent], histories.infoset_of[move]
        if index not in free:
            weight = weight and weight * mpq(probability[move])
        elif weight and len(moves := histories.infosets[index].moves) > 1:
            search.spend(len(path))
            path = (*path, (index, move - moves.start))
        weights.append(weight)
        paths.append(path)
    terms: dict[tuple[Move, ...], Rational] = defaultdict(int)
    for (leaf, _), payoff in zip(histories.leaves, payoffs, strict=True):
        terms[paths[leaf]] += weights[leaf] * payoff
    return {path: as_fraction(weight) for path, weight in terms.items() if weight}


class _Search:
    """Branch and bound over pure choices, with independent parts searched apart."""

    def __init__(self, widths: list[int]) -> None:
        self._widths = widths
        self._steps = 0

    def spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MOST_STEPS:
            raise _too_large(f"{MOST_STEPS:,} steps")

    def pure(self, infoset: int, action: int) -> list[Fraction]:
        return [Fraction(place == action) for place in range(self._widths[infoset])]

    def maximise(self, polynomial: Polynomial, depth: int = 0) -> Maximum:
        if depth > MOST_NESTED_CHOICES:
            raise _too_large(f"{MOST_NESTED_CHOICES} choices that depend on each other")
        lower = upper = polynomial.get((), Fraction(0))
        point: Point = {}
        for part in _independent_parts(polynomial):
            best = self._maximise_part(part, depth)
            lower, upper = lower + best.lower, upper + best.upper
            point |= best.point
        return Maximum(lower, upper, point)

    def _maximise_part(self, polynomial: Polynomial, depth: int) -> Maximum:
        ceiling, plan = self._with_memory(polynomial)
        if plan is not None:
            return Maximum(ceiling, ceiling, {key: self.pure(key, plan[key]) for key in plan})
        infoset = _busiest_linear_infoset(polynomial)
        if infoset is None:
            gap = GAP_SHARE * min(map(abs, polynomial.values()))
            return bernstein.maximise(polynomial, self._widths, gap, self.spend)
        branches = [_fixed(polynomial, infoset, action) for action in range(self._widths[infoset])]
        ceilings = [self._with_memory(branch)[0] for branch in branches]
        results: list[Maximum] = []
        for action in sorted(range(len(branches)), key=ceilings.__getitem__, reverse=True):
            if all(ceilings[action] > result.lower for result in results):
                results.append(self.maximise(branches[action], depth + 1))
                results[-1].point[infoset] = self.pure(infoset, action)
        best = max(results, key=lambda result: result.lower)
        return best._replace(upper=max(result.upper for result in results))

    def _with_memory(self, polynomial: Polynomial) -> tuple[Fraction, dict[int, int] | None]:
        """Give the best payoff under perfect recall, and its plan if that needs no recall."""
        self.spend(sum(len(moves) + 8 for moves in polynomial) + 50)
        worth = [Fraction(0)]
        first: dict[tuple[int, int], int] = {}
        for moves, weight in polynomial.items():
            last = 0
            for infoset, action in moves:
                if (last, infoset) not in first:
                    first[last, infoset] = len(worth)
                    worth += [Fraction(0)] * self._widths[infoset]
                last = first[last, infoset] + action
            worth[last] += weight
        for (last, infoset), start in reversed(first.items()):
            worth[last] += max(worth[start : start + self._widths[infoset]])
        plan: dict[int, int] = {}
        made = {0}
        for (last, infoset), start in first.items():
            if last in made:
                choices = worth[start : start + self._widths[infoset]]
                action = plan.setdefault(infoset, choices.index(max(choices)))
                if choices[action] < max(choices):
                    return worth[0], None
                made.add(start + action)
        return worth[0], plan


def _too_large(limit: str) -> TooLargeError:
    return TooLargeError(
        f"A best response without perfect recall needs a search, and this one passes the limit "
        f"of {limit}. Split the information sets at which the player forgets."
    )


def _independent_parts(polynomial: Polynomial) -> list[Polynomial]:
    """Group the terms, but for the constant, so that no two groups share an information set."""
    leader: dict[int, int] = {}

    def find(infoset: int) -> int:
        while (above := leader.setdefault(infoset, infoset)) != infoset:
            leader[infoset] = leader[above]
            infoset = above
        return infoset

    for moves in polynomial:
        for infoset, _ in moves:
            leader[find(infoset)] = find(moves[0][0])
    parts: dict[int, dict[tuple[Move, ...], Fraction]] = defaultdict(dict)
    for moves, weight in polynomial.items():
        if moves:
            parts[find(moves[0][0])][moves] = weight
    return list(parts.values())


def _busiest_linear_infoset(polynomial: Polynomial) -> int | None:
    terms: Counter[int] = Counter()
    absent_minded: set[int] = set()
    for moves in polynomial:
        visits = Counter(infoset for infoset, _ in moves)
        terms.update(visits)
        absent_minded.update(infoset for infoset, times in visits.items() if times > 1)
    return max(terms.keys() - absent_minded, key=terms.__getitem__, default=None)


def _fixed(polynomial: Polynomial, infoset: int, action: int) -> Polynomial:
    terms: dict[tuple[Move, ...], Fraction] = defaultdict(Fraction)
    for moves, weight in polynomial.items():
        if all(chosen == action for where, chosen in moves if where == infoset):
            terms[tuple(move for move in moves if move[0] != infoset)] += weight
    return {moves: weight for moves, weight in terms.items() if weight}
