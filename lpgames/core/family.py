"""What a family of games gives the driver: its methods, its verifier and its views."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

from lpgames.core.assessments import Advice, Evaluation
from lpgames.core.claims import Claim, Strategy
from lpgames.core.inspections import Inspection, Query
from lpgames.core.options import NASH, Options, Standard, Trial
from lpgames.core.policies import GivenPolicy
from lpgames.core.proofs import Opinion, Proof
from lpgames.core.results import Verdict
from lpgames.core.rules import Rules, starting_state
from lpgames.core.traits import Traits
from lpgames.errors import NotApplicableError, UnsupportedError
from lpgames.game import Game, State

Candidate = TypeVar("Candidate")
"""What a family's methods propose and its verifier checks."""
Proven = TypeVar("Proven", bound=Proof)
_Kind = TypeVar("_Kind")


@dataclass(frozen=True, eq=False)
class Problem:
    """A game, and the settings that change what its answer is."""

    game: Game
    position: State | str | None = None
    lock: Mapping[int, Strategy] | None = None
    preferences: Sequence[Sequence[Any]] | None = None

    @classmethod
    def posed(cls, game: Game, request: Options | Standard) -> "Problem":
        """Take the settings from a request."""
        return cls(game, request.position, request.lock, request.preferences)

    @cached_property
    def rules(self) -> Rules:
        rules = Rules(self.game)
        if self.position is not None:  # The declared sizes are those of the whole game.
            rules.traits = replace(rules.traits, states=0, nodes=0)
        return rules

    @cached_property
    def start(self) -> State:
        return starting_state(self.game, self.position)

    def game_as(self, kind: type[_Kind]) -> _Kind:
        """Give the game under its own type, to the family that the catalog names for it."""
        assert isinstance(self.game, kind)
        return self.game


@dataclass(frozen=True)
class Attempt:
    """One run of one method.

    Attributes
    ----------
    second_opinion
        Whether this is for a cross-check, in which a slow method gives way early.
    rejected
        The verdicts on this run's candidates so far, for a method that goes on from them.
    """

    method: str
    options: Options
    second_opinion: bool = False
    rejected: list[Verdict] = field(default_factory=list)

    def tolerance_or(self, default: float) -> float:
        """Give the tolerance that was asked for. A second opinion always keeps to its `default`."""
        asked = None if self.second_opinion else self.options.tolerance
        return default if asked is None else asked


@dataclass(frozen=True)
class Method(Generic[Candidate]):
    """A row in the table that `show`, `solve`, the cross-check and every refusal read.

    Attributes
    ----------
    run
        Yields candidates, the likeliest first, until one is accepted. It imports its kernels
        when called, and raises `TooLargeError` past its size limit.
    concept
        What it finds.
    options
        The fields of `Options` that it honours, beyond those that every method reads.
    refuses
        Gives the reason why it does not apply, without its own name. A trait that is unknown is
        no reason.
    checked_by
        The methods that a cross-check runs beside it, from any of the game's families.
    """

    name: str
    run: Callable[[Attempt], Iterable[Candidate]]
    concept: str = NASH
    options: frozenset[str] = frozenset()
    refuses: Callable[[Traits], UnsupportedError | None] = lambda traits: None
    checked_by: tuple[str, ...] = ()


class Family(ABC, Generic[Candidate, Proven]):
    """A family at work on one problem. Making one is quick, and it keeps the forms that it builds.

    Any job but `methods` and `certify` may raise `NotApplicableError`. The driver then turns to
    the game's next family.
    """

    judges: ClassVar[frozenset[str]] = frozenset()
    """What `check` takes beyond strategies: the fields of `Claim` and of `Standard`."""
    judged_as: ClassVar[str] = NASH
    """The concept that `check` holds a claim to, unless another is named."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem

    @abstractmethod
    def methods(self) -> Sequence[Method[Candidate]]:
        """List the methods without a walk of the game, the preferred ones first."""

    @abstractmethod
    def certify(self, candidate: Candidate, attempt: Attempt) -> Proven | Verdict:
        """Put a candidate before the verifier. Give its proof, or the verdict that it fails."""

    @abstractmethod
    def check(self, claim: Claim, standard: Standard) -> Verdict:
        """Judge anyone's answer."""

    def judges_apart(self) -> bool:
        """Tell whether a claim's strategies and its values may go to different families."""
        return False

    def traits(self) -> Traits:
        """Settle the traits that this family's methods depend on, by a full walk if need be."""
        return self.problem.rules.traits

    def defaults(
        self, valid: Sequence[Method[Candidate]], options: Options
    ) -> Sequence[Method[Candidate]]:
        """Choose the methods to try in turn when none was named."""
        return valid[:1]

    def second_opinions(self, proof: Proven, attempt: Attempt) -> Iterator[Opinion]:
        """Cross-check an answer in ways that are no methods of their own."""
        return iter(())

    def present(self, proof: Proof) -> Proof:
        """Give this family's views to a Nash equilibrium that a later family found."""
        return proof

    def read_lock(self, lock: Mapping[int, Strategy]) -> Mapping[int, Strategy]:
        """Spell out any shorthand of the family's own in a lock, for the later families."""
        return lock

    def policies(self) -> Mapping[str, Callable[..., Any]]:
        """Give the built-in policies by name, the strongest first: the game's and its own."""
        return self.problem.rules.policies

    def read_policies(self, policies: Sequence[GivenPolicy]) -> Sequence[GivenPolicy]:
        """Spell out any shorthand of the family's own, such as a range of hands."""
        return policies

    def evaluate(self, policies: Sequence[GivenPolicy], trial: Trial) -> Evaluation:
        """Find what the policies are worth."""
        raise NotApplicableError("This game has no evaluation of its own.")

    def advise(self, roll: str | None, player: int | None) -> Advice:
        """Rank the legal actions at the problem's position."""
        raise NotApplicableError(
            "Advice needs a game with nothing hidden that is small enough to solve. "
            "Use `solve` for a strategy, or `search` for a move in a large game."
        )

    def inspect(self, query: Query) -> Inspection:
        """Look into a saved solution."""
        raise NotApplicableError(
            "Only a poker solution can be inspected. This one is in the folder's CSV files."
        )

    def size(self) -> dict[str, int | str]:
        """Give the counts that are known without a walk, by label."""
        return {}

    def is_quick(self) -> bool:
        """Tell whether the problem is solved in about ten seconds, as `play` needs."""
        return True
