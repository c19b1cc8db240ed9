"""What `evaluate` and `advise` give back."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from lpgames.core.display import as_html, value_text

if TYPE_CHECKING:
    import pandas as pd


class Mistake(NamedTuple):
    """A state at which a policy gives value away. `loss` allows for how often it is visited."""

    player: int
    state: str
    played: str
    best: str
    loss: float


@dataclass(frozen=True)
class Evaluation:
    """The value of a given policy.

    Attributes
    ----------
    values
        One a player, in the game's own unit.
    standard_error
        Of the first player's value. Set exactly when the values are simulated estimates.
    games
        How many were simulated.
    bounds
        Proven bounds on the first player's value, where they were computed.
    losses
        For each player, how much worse the policy does than optimal play, against others who
        play optimally.
    mistakes
        The states where most of the loss arises, the worst first.
    notes
        Remarks, such as a state from which play never ends.
    details
        Further facts by name, as data for JSON.

    Examples
    --------
    >>> Evaluation((0.5,), "simulate", standard_error=0.01, games=2500).summary()["estimate"]
    True
    """

    values: tuple[float, ...]
    method: str
    standard_error: float | None = None
    games: int | None = None
    bounds: tuple[float, float] | None = None
    losses: tuple[float, ...] | None = None
    mistakes: tuple[Mistake, ...] = ()
    notes: tuple[str, ...] = ()
    details: Mapping[str, Any] = field(default_factory=dict, repr=False)

    @property
    def estimate(self) -> bool:
        """Whether the values were sampled, and so are not proven."""
        return self.standard_error is not None

    def __str__(self) -> str:
        lines = []
        for player, value in enumerate(self.values, 1):
            whose = f" for player {player}" if len(self.values) > 1 else ""
            figure = f"about {value + 0.0:.6g}" if self.estimate else value_text(value)
            lines.append(f"Value{whose}: {figure}")
        if self.estimate:
            error = f"standard error {self.standard_error:.2g}"
            lines.append(f"Method: {self.method}, an estimate from {self.games:,} games, {error}")
        else:
            lines.append(f"Method: {self.method}")
        if self.bounds:
            lines.append("  The value lies in [{!r}, {!r}].".format(*self.bounds))
        for player, loss in enumerate(self.losses or (), 1):
            whose = f" for player {player}" if len(self.values) > 1 else ""
            lines.append(f"Loss against optimal play{whose}: {loss + 0.0:.6g}")
        return "\n".join([*lines, *self.notes])

    def _repr_html_(self) -> str:
        tables = {"Where most is lost": self.to_frame()} if self.mistakes else {}
        return as_html(str(self).splitlines(), tables)

    def to_frame(self) -> "pd.DataFrame":
        """List the mistakes as a table, with players counted from 1."""
        import pandas as pd

        frame = pd.DataFrame(self.mistakes, columns=Mistake._fields)
        return frame.assign(player=frame["player"] + 1)

    def summary(self) -> dict[str, Any]:
        """Give the evaluation as data for JSON."""
        optional = {
            "standard_error": self.standard_error,
            "games": self.games,
            "bounds": self.bounds and list(self.bounds),
            "losses": self.losses and list(self.losses),
        }
        return {
            "values": [value + 0.0 for value in self.values],
            "method": self.method,
            "estimate": self.estimate,
            **{key: figure for key, figure in optional.items() if figure is not None},
            "mistakes": [{**m._asdict(), "player": m.player + 1} for m in self.mistakes],
            "notes": list(self.notes),
            **self.details,
        }


class ActionValue(NamedTuple):
    """An action by name. `probability` is its share of optimal play, where that is mixed."""

    action: str
    value: float
    probability: float | None = None


@dataclass(frozen=True)
class Advice:
    """The value of each legal action at a position.

    Attributes
    ----------
    actions
        Best first. Each value is that of the player to move, with best play afterwards.
    player, players
        Who is to move, and how many play.
    position
        The state's name.
    estimate
        How the values were estimated, in a sentence. None where they are proven.
    notes
        Remarks, such as that the roll leaves no move.
    noise
        For an estimate: a lead of no more than this could be its error.
    details
        Further facts by name, as data for JSON.

    Examples
    --------
    >>> Advice((ActionValue("roll", 0.6), ActionValue("hold", 0.5))).best
    'roll'
    """

    actions: tuple[ActionValue, ...]
    player: int = 0
    position: str = ""
    estimate: str | None = None
    notes: tuple[str, ...] = ()
    details: Mapping[str, Any] = field(default_factory=dict, repr=False)
    players: int = 1
    noise: float = 0.0

    @property
    def best(self) -> str:
        """The name of the best action."""
        return self.actions[0].action

    @property
    def contenders(self) -> list[str]:
        """The actions that may be best. There are several if an estimate cannot part them."""
        top = self.actions[0].value
        close = (
            a.action for a in self.actions[1:] if self.noise and abs(a.value - top) <= self.noise
        )
        return [self.best, *close]

    def __str__(self) -> str:
        where = f" at {self.position}" if self.position else ""
        whose = f" for player {self.player + 1}" if self.players > 1 else ""
        played = [f"{a.action} {a.probability:.4g}" for a in self.actions if a.probability]
        play = f"mix {', '.join(played)}" if len(played) > 1 else self.best
        lines = [f"Best{whose}{where}: {play}"]
        if len(self.contenders) > 1:
            lines = [f"Too close to call{whose}{where}: {' or '.join(self.contenders)}"]
        return "\n".join([*lines, *filter(None, [self.estimate]), *self.notes])

    def _repr_html_(self) -> str:
        return as_html(str(self).splitlines(), {"": self.to_frame()})

    def to_frame(self) -> "pd.DataFrame":
        """List the actions as a table."""
        import pandas as pd

        return pd.DataFrame(self.actions, columns=ActionValue._fields).dropna(axis=1, how="all")

    def summary(self) -> dict[str, Any]:
        """Give the advice as data for JSON. An action that loses without limit has value null."""
        return {
            "actions": [
                {
                    "action": action,
                    "value": value + 0.0 if math.isfinite(value) else None,
                    **({} if probability is None else {"probability": probability}),
                }
                for action, value, probability in self.actions
            ],
            "player": self.player + 1,
            "position": self.position,
            **({"contenders": self.contenders} if self.estimate else {}),
            "estimate": self.estimate,
            "notes": list(self.notes),
            **self.details,
        }
