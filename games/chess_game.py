"""Chess, as a user would write it on top of python-chess (``pip install chess``).

    lpgames search games/chess_game.py:Chess --from "e4 e5 Bc4 Nc6 Qh5 Nf6"

A state has no history, so repetition draws nothing; fifty moves with no capture or pawn move do.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from operator import attrgetter

import chess

from lpgames import Decision, InputError, Terminal, Traits

WORTH = {chess.PAWN: 1, chess.KNIGHT: 3, chess.BISHOP: 3, chess.ROOK: 5, chess.QUEEN: 9}

facts = attrgetter(
    *("pawns", "knights", "bishops", "rooks", "queens", "kings"),
    *("turn", "castling_rights", "ep_square", "halfmove_clock"),
)


class Position(chess.Board):
    """A board that is never changed once it is a state, and so can be hashed."""

    def __hash__(self):
        return hash(facts(self))

    def __eq__(self, other):
        alike = isinstance(other, Position) and facts(self) == facts(other)
        return alike and self.occupied_co == other.occupied_co


class Moves(Sequence):
    """The legal moves, captures first. Most positions are only scored, so naming them waits."""

    def __init__(self, board):
        self.board = board
        self.moves = sorted(board.generate_legal_moves(), key=board.is_capture, reverse=True)

    def __len__(self):
        return len(self.moves)

    def __getitem__(self, place):
        return self.board.san(self.moves[place])


@dataclass(frozen=True)
class Chess:
    """Chess. White is player 1, a win pays 1, and moves are in standard algebraic notation."""

    players = 2
    traits = Traits(constant_sum=True)
    payoff_range = (-1, 1)

    def start(self):
        return Position()

    def turn(self, board):
        if not (moves := Moves(board)):
            lead = (-1 if board.turn == chess.WHITE else 1) * board.is_check()
            return Terminal((lead, -lead))
        if board.is_insufficient_material() or board.halfmove_clock >= 100:
            return Terminal((0, 0))
        return Decision(int(board.turn == chess.BLACK), moves)

    def play(self, board, move):
        following = board.copy(stack=False)
        following.push_san(move)
        return following

    def heuristic(self, board):
        """Count White's lead in material, in pawns."""
        return sum(
            worth * (len(board.pieces(piece, chess.WHITE)) - len(board.pieces(piece, chess.BLACK)))
            for piece, worth in WORTH.items()
        )

    @property
    def heuristics(self):
        return {"material": self.heuristic}

    def parse_move(self, board, text):
        with suppress(ValueError):
            if move := board.parse_san(text.strip()):
                return board.san(move)
        legal = ", ".join(Moves(board)) or "none"
        raise InputError(f"{text!r} is not legal. The legal moves are {legal}.")

    def parse_position(self, text):
        """Read a FEN, or the moves so far."""
        if "/" not in text:
            board = self.start()
            for word in text.replace(",", " ").split():
                if move := word.rpartition(".")[2]:
                    board = self.play(board, self.parse_move(board, move))
            return board
        with suppress(ValueError):
            if (board := Position(text)).is_valid():
                return board
        raise InputError(f"{text!r} is not the FEN of a legal position.")

    def state_name(self, board):
        return board.fen().rpartition(" ")[0]  # The move number changes nothing.

    def render(self, board):
        return str(board)
