"""An answer that has passed its check, on its way from a family to the driver."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from lpgames.core.claims import Policy
from lpgames.core.numbers import Number
from lpgames.core.results import Certificate, Scope, Verdict

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

BEST_RESPONSES = "Each player's best response was computed from the rules."
"""The usual evidence for a Nash equilibrium."""


@dataclass(frozen=True)
class Views:
    """Builders of a solution's tables and figures, as `lpgames.Solution` describes them."""

    tables: Mapping[str, Callable[[], "pd.DataFrame"]] = field(default_factory=dict)
    overview: Mapping[str, Callable[[], "pd.DataFrame"]] = field(default_factory=dict)
    figures: Mapping[str, Callable[[], "Figure"]] = field(default_factory=dict)
    stores: Mapping[str, Callable[[Path], None]] = field(default_factory=dict)
    page: Callable[[], str] | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Proof:
    """A certified answer. A family may subclass it, to keep what its other tasks need.

    Attributes
    ----------
    values
        One a player. They are fractions if the certificate is exact.
    method
        The algorithm that found it, where that is not the method that was run.
    tolerance
        The gap that it was held to, in the game's unit.
    interrupted
        Whether Ctrl-C ended the run early. The certificate then has the gap that was reached.
    final
        False for an answer that will do, but that a later candidate may better.
    """

    values: tuple[Number, ...]
    policy: Policy
    certificate: Certificate
    state_values: Mapping[Any, Any] | None = None
    details: Mapping[str, Any] = field(default_factory=dict)
    views: Views = field(default_factory=Views)
    method: str | None = None
    tolerance: float | None = None
    interrupted: bool = False
    final: bool = True

    @classmethod
    def of(
        cls, verdict: Verdict, policy: Policy, evidence: str, *, exact: bool, **further: Any
    ) -> Self | Verdict:
        """Certify a policy with the figures of its verdict. Give a failed verdict back."""
        if not verdict.ok or verdict.values is None:
            return verdict
        scope: Scope = "exact" if exact else "float"
        certificate = Certificate(scope, evidence, verdict.bounds, verdict.nash_conv)
        further.setdefault("tolerance", verdict.tolerance)
        return cls(values=verdict.values, policy=policy, certificate=certificate, **further)


class Opinion(NamedTuple):
    """The first player's value by one method in a cross-check.

    Attributes
    ----------
    bounds
        What the method allows the value to be. Those of all the opinions must share a point.
    evidence, details
        What the comparison adds to the certificate's evidence, and to the solution's details.
    """

    method: str
    value: float
    bounds: tuple[Number, Number]
    evidence: str = ""
    details: Mapping[str, Any] | None = None
