"""Plain results: policies, certificates and verdicts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from lpgames.core.display import as_html
from lpgames.core.numbers import Number, interval_text, round_outward
from lpgames.errors import flag

if TYPE_CHECKING:
    import pandas as pd

Scope: TypeAlias = Literal["exact", "float", "sampled"]


@dataclass(frozen=True)
class Certificate:
    """What was proven about a solution.

    Attributes
    ----------
    scope
        ``exact`` for rational arithmetic, ``float`` for floating point, and ``sampled`` where
        only part of the game was checked.
    evidence
        A sentence that says what was checked.
    bounds
        The first player's value lies between these. None where the idea does not apply.
    nash_conv
        The sum of the players' gains from deviating, where it was measured.
    """

    scope: Scope
    evidence: str
    bounds: tuple[Number, Number] | None = None
    nash_conv: Number | None = None

    def __str__(self) -> str:
        lines = [f"Certificate ({self.scope}): {self.evidence}"]
        if self.bounds and self.bounds[0] == self.bounds[1]:
            lines.append("  The lower and upper bounds on the value meet.")
        elif self.bounds:
            lines.append("  The value lies in [{!r}, {!r}].".format(*round_outward(*self.bounds)))
        if self.nash_conv is not None:
            lines.append(f"  The gains from deviating add up to {float(self.nash_conv):.3g}.")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return as_html(str(self).splitlines())


@dataclass(frozen=True)
class Verdict:
    """The judgement of a claim. It is true when all was judged and nothing is wrong.

    Attributes
    ----------
    problems
        Why the claim fails, a sentence each.
    values
        Each player's payoff under the claimed strategies, if they are well formed.
    best_responses
        What each player could get by deviating alone.
    bounds
        What the strategies prove about the first player's value, in a constant-sum game.
    guarantee
        What a lone strategy secures against all play by the others.
    tolerance
        The largest `nash_conv`, or error in a value, that passes.
    notes
        Remarks that are no faults, such as how much was renormalised.
    details
        Further figures by name, for particular games.
    complete
        False if a part of the game or of the claim was not judged. A note says which.
    partial
        Whether a verdict that is not complete was accepted all the same.
    concept
        What the claim was judged as.
    """

    problems: tuple[str, ...] = ()
    values: tuple[Number, ...] | None = None
    best_responses: tuple[Number, ...] | None = None
    bounds: tuple[Number, Number] | None = None
    guarantee: Number | None = None
    tolerance: float | None = None
    notes: tuple[str, ...] = ()
    details: Mapping[str, Any] = field(default_factory=dict)
    complete: bool = True
    partial: bool = False
    concept: str | None = None

    @property
    def ok(self) -> bool:
        return not self.problems and (self.complete or self.partial)

    def __bool__(self) -> bool:
        return self.ok

    @property
    def gains(self) -> tuple[Number, ...] | None:
        """Each player's gain from deviating."""
        if self.values is None or self.best_responses is None:
            return None
        # Where payoffs are costs, the best response lies below the value.
        pairs = zip(self.best_responses, self.values, strict=True)
        return tuple(max(best - value, value - best) for best, value in pairs)

    @property
    def nash_conv(self) -> Number | None:
        """The sum of the gains."""
        return None if self.gains is None else sum(self.gains)

    @property
    def exploitability(self) -> Number | None:
        """The mean of the gains."""
        return None if self.gains is None else sum(self.gains) / len(self.gains)

    def summary(self) -> dict[str, Any]:
        """Give the verdict as data for JSON."""
        lists = {"values": self.values, "best_responses": self.best_responses, "gains": self.gains}
        figures = {
            "nash_conv": self.nash_conv,
            "exploitability": self.exploitability,
            "guarantee": self.guarantee,
            "tolerance": self.tolerance,
        }
        return {
            "ok": self.ok,
            "complete": self.complete,
            **({"concept": self.concept} if self.concept else {}),
            "problems": list(self.problems),
            **{key: list(map(float, row)) for key, row in lists.items() if row is not None},
            **{key: float(figure) for key, figure in figures.items() if figure is not None},
            **({"bounds": list(round_outward(*self.bounds))} if self.bounds else {}),
            "notes": list(self.notes),
            **self.details,
        }

    def to_frame(self) -> "pd.DataFrame":
        """List each player's value, best response and gain, as far as they are known."""
        import pandas as pd

        columns = {"value": self.values, "best response": self.best_responses, "gain": self.gains}
        frame = pd.DataFrame({name: row for name, row in columns.items() if row}, dtype=float)
        frame.insert(0, "player", frame.index + 1)
        return frame

    def __str__(self) -> str:
        lines = ["Failed" if self.problems else "Passed" if self.complete else "Passed in part"]
        lines += [f"  {sentence}" for sentence in (*self.problems, *self.notes)]
        if not (self.ok or self.problems):
            lines.append(f"  That is no pass, unless {flag('partial')} is given.")
        if self.bounds:
            lines.append(f"The game's value lies in {interval_text(*self.bounds)}.")
        figures = self.summary().items()
        lines += [f"{name}: {figure:.10g}" for name, figure in figures if isinstance(figure, float)]
        return "\n".join([*lines, *[f"concept: {self.concept}"] * bool(self.concept)])

    def _repr_html_(self) -> str:
        return as_html(str(self).splitlines(), {"": self.to_frame()} if self.values else {})
