"""``lpgames play``."""

import random
import sys
import textwrap
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import typer

from lpgames.cli import arguments as shared
from lpgames.cli.terminal import console, say
from lpgames.errors import InputError, UnsupportedError

if TYPE_CHECKING:
    from lpgames.play.seating import Sitting
    from lpgames.simulation.playout import Step
    from lpgames.simulation.referee import Choice, Question

_HELP = "Type a move, or hint, or quit."
_LEAST_WORTH_A_HINT = 5e-4


def command(
    game: shared.GameName,
    parameters: shared.Parameters = None,
    seat: Annotated[int, typer.Option(min=1, help="Which player you are.")] = 1,
    opponent: Annotated[
        str | None, typer.Option(metavar="PLAYER", help="A policy or a search, as for `match`.")
    ] = None,
    depth: shared.Depth = None,
    seconds: shared.Seconds = None,
    games: Annotated[int, typer.Option(min=1, help="How many games to play in a row.")] = 1,
    position: shared.Position = None,
    seed: shared.Seed = None,
    labels: shared.Labels = None,
) -> None:
    """Play against the solver in the terminal."""
    from lpgames.play.seating import sit_down

    sitting = sit_down(
        shared.open_game(game, parameters, labels),
        seat=seat - 1,
        opponent=opponent,
        depth=depth,
        seconds=seconds,
        position=position,
    )
    seed = random.SystemRandom().getrandbits(32) if seed is None else seed
    say(f"You are player {seat}. {_HELP}")
    if sitting.view.legend:
        say(sitting.view.legend)
    total = 0.0
    try:
        for number in range(1, games + 1):
            if games > 1:
                say(f"\nGame {number} of {games}", style="bold")
            total += _Screen(sitting).play(f"{seed} {number}")
            if number > 1:
                say(f"Your total after {number} games: {total:.6g}")
    except EOFError:
        say("You left the game.")


@dataclass
class _Screen:
    """The person's side of one game."""

    sitting: "Sitting"
    last: "Step | None" = None

    def play(self, seed: str) -> float:
        from lpgames.simulation.referee import play_game, standing

        view = self.sitting.view
        players = self.sitting.players(self.ask)
        payoffs, state, *_ = play_game(
            view.rules.game, players, self.sitting.start, seed=seed, watch=self.watch
        )
        if ending := view.ending(state):
            say(f"\n{ending}")
        verdict = "Game over."
        if len(payoffs) > 1:
            verdict = ("A draw.", "You win.", "You lose.")[standing(view.rules, payoffs, view.seat)]
        say(f"{verdict} {self.scores('Payoffs', payoffs)}", style="bold")
        return payoffs[view.seat]

    def scores(self, title: str, amounts: tuple[float, ...]) -> str:
        view = self.sitting.view
        unit = view.rules.unit
        parts = (f"{view.who(seat).lower()} {x + 0.0:.6g}" for seat, x in enumerate(amounts))
        return f"{title}{f' ({unit})' if unit else ''}: {', '.join(parts)}"

    def watch(self, step: "Step") -> None:
        self.last = step
        for line in self.sitting.view.report(step):
            say(line)

    def ask(self, question: "Question") -> "Choice":
        from lpgames.play.typed_moves import listed, read_move

        view = self.sitting.view
        names = set(map(str, question.actions))
        if len(names) == 1:
            return question.certainly(question.actions[0])
        say(f"\n{view.picture(question)}")
        if self.last and any(self.last.rewards) and not view.hidden:
            say(self.scores("So far", self.last.rewards))
        _say_wrapped(f"Moves: {listed(question.actions)}")
        while True:
            text = _read_line("Your move: ")
            word = "move" if text in names else text.lower()
            if word in ("quit", "exit", "q"):
                raise EOFError
            try:
                if word in ("hint", "?"):
                    say(self.hint(question))
                elif word in ("help", ""):
                    say(_HELP)
                else:
                    return question.certainly(read_move(view.rules.game, question, text))
            except (InputError, UnsupportedError) as error:
                _say_wrapped(str(error))

    def hint(self, question: "Question") -> str:
        probabilities, reason = self.sitting.adviser(question)
        mix = sorted(zip(question.actions, probabilities, strict=True), key=lambda pair: -pair[1])
        parts = [f"{action} {share:.1%}" for action, share in mix if share >= _LEAST_WORTH_A_HINT]
        return f"Hint: {', '.join(parts) if len(parts) > 1 else mix[0][0]} ({reason})"


def _say_wrapped(text: str) -> None:
    """Break a list between words, where the terminal would break it within a move's name."""
    say(textwrap.fill(text, console().width, subsequent_indent="  ", break_on_hyphens=False))


def _read_line(prompt: str) -> str:
    try:
        text = input(prompt).strip()
    except (EOFError, KeyboardInterrupt):
        say()
        raise
    except UnicodeDecodeError:
        return ""
    if not sys.stdin.isatty():
        say(text)  # A terminal would have shown it.
    return text
