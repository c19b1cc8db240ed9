"""TexasSolver's command files, and the strategies that it dumps as JSON.

In a dump, player 1 is out of position, and an amount is the chips that the action adds.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from lpgames.catalog.betting import ANY_CARD, Node, infoset_name, line_name
from lpgames.catalog.cards import cards_name, parse_cards
from lpgames.catalog.holdem import STREETS, Holdem
from lpgames.catalog.range_game import SEATS, RangeGame
from lpgames.core.claims import Claim
from lpgames.core.numbers import parse_number
from lpgames.core.parameters import exact_amount
from lpgames.errors import InputError, unknown_name
from lpgames.formats.text import excerpt
from lpgames.game import Game

_SPOT = {
    "set_pot": "pot",
    "set_effective_stack": "stack",
    "set_board": "board",
    "set_range_oop": "oop",
    "set_range_ip": "ip",
    "set_raise_limit": "raises",
    "set_allin_threshold": "allin_threshold",
}
_DEFAULTS = {"raises": "4", "allin_threshold": "0.67", "chip": "1"}
_ONLY_FOR_ITS_SOLVER = (
    *("set_thread_num", "set_accuracy", "set_max_iteration", "set_print_interval"),
    *("set_use_isomorphism", "set_dump_rounds", "start_solve", "dump_result", "build_tree"),
)
_COMMAND = re.compile(rf"^[ \t]*+({'|'.join(_SPOT)})\s", re.MULTILINE)
_SIZES = re.compile(f"({'|'.join(SEATS)}),({'|'.join(STREETS)}),(bet|raise|donk|allin)(?:,(.*))?")
_PRINTED_ERROR = 1e-5  # Amounts are printed to six decimals, from single precision.
_RAISE_LIMIT = (
    "A raise is offered at {}: the raise limit of {} is taken not to count the first bet, which "
    "TexasSolver does not document. The parameter raises overrides it."
)
_ALL_IN_DONK = (
    "oop may lead all in at {}: allin is taken to cover donk bets, which TexasSolver does not "
    "document. The parameter {} overrides it."
)
_SHORT_ALL_IN = "All-in is offered at {}, though TexasSolver leaves out one below twice the bet."


def is_command_file(text: str) -> bool:
    """Tell whether a file holds such commands."""
    return bool(_COMMAND.search(text))


def texassolver_parameters(text: str, overrides: Mapping[str, object]) -> dict[str, object]:
    """Give the parameters of `Holdem` that build the same tree, or refuse by name."""
    parameters: dict[str, object] = dict(_DEFAULTS)
    sizes: dict[tuple[str, ...], list[str]] = {}
    built = False
    for number, line in enumerate(text.split("\n"), 1):
        command, *rest = line.split() or ["#"]
        try:
            if built and command in (*_SPOT, "set_bet_sizes"):
                raise InputError(f"{command} comes after build_tree. Keep one spot to a file.")
            if command in _SPOT:
                parameters[_SPOT[command]] = " ".join(rest)
            elif command == "set_bet_sizes":
                sizes |= _read_sizes(" ".join(rest))
            elif command not in _ONLY_FOR_ITS_SOLVER and not command.startswith("#"):
                raise unknown_name("command", command[:40], [*_SPOT, "set_bet_sizes"])
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
        built |= command == "build_tree"
    if {"pot", "stack"} <= (given := {**parameters, **overrides}).keys():
        pot, stack = (exact_amount(name, given[name]) for name in ("pot", "stack"))
        share = exact_amount("set_allin_threshold", parameters["allin_threshold"], may_be_zero=True)
        # TexasSolver counts half the opening pot as chips that the player has put in.
        parameters["allin_threshold"] = max(share - pot / 2 / stack, 0)
    return parameters | dict(_size_lists(sizes))


def _read_sizes(text: str) -> dict[tuple[str, ...], list[str]]:
    if not (found := _SIZES.fullmatch(text.lower().replace(", ", ","))):
        raise InputError(f"expected sizes such as oop,flop,bet,50, found {excerpt(text)}.")
    shares = (found[4] or "").replace(",", " ").split()
    try:
        if not all(parse_number(f"{share}%") > 0 for share in shares):
            raise InputError
    except InputError:
        raise InputError(
            f"sizes are percentages, such as 50,75, not {excerpt(found[4])}."
        ) from None
    return {found.group(1, 2, 3): [f"{share}%" for share in shares]}


def _size_lists(sizes: Mapping[tuple[str, ...], list[str]]) -> Iterator[tuple[str, str]]:
    for street in STREETS:
        for seat in SEATS:
            lists = {"bet": f"{seat}_{street}_bets", "raise": f"{seat}_{street}_raise_sizes"}
            if seat == "oop" and street != "flop":
                lists["donk"] = f"{street}_donks"
            all_in = ["allin"] * ((seat, street, "allin") in sizes)
            for kind, name in lists.items():
                yield name, ",".join(sizes.get((seat, street, kind), []) + all_in) or "none"


def tree_doubts(game: Holdem, overrides: Collection[str]) -> list[str]:
    """Say where a tree rests on a rule that TexasSolver does not document, or departs from it."""
    stack, found = exact_amount("stack", game.stack), dict[str, str]()
    for node in game.tree:
        earlier, _, street = node.line.rpartition(ANY_CARD)
        wagers = [step for step in street.split("/") if step not in ("", "check")]
        donks = f"{STREETS[node.street - game.streets]}_donks"
        low, high = sorted(node.wagers)
        if len(node.actions) > 2 and wagers and str(len(wagers)) == str(game.raises):
            found.setdefault("raises", _RAISE_LIMIT.format(node.line, game.raises))
        if "allin" not in node.actions:
            continue
        if not street and _oop_called_last(earlier) and "allin" in str(vars(game)[donks]):
            found.setdefault(donks, _ALL_IN_DONK.format(node.line, donks))
        if len(wagers) == 1 and stack - low < 2 * (high - low):
            found.setdefault("short all-in", _SHORT_ALL_IN.format(node.line))
    return [doubt for setting, doubt in found.items() if setting not in overrides]


def _oop_called_last(line: str) -> bool:
    """Tell whether a line's last street ends with a call by the player who opened it."""
    steps = line.rpartition(ANY_CARD)[2].strip("/").split("/")
    return steps[-1] == "call" and len(steps) % 2 == 1


def is_dump(answer: object) -> bool:
    """Tell whether parsed JSON is a dump."""
    return isinstance(answer, dict) and "node_type" in answer


def claim_from_dump(game: Game, dump: Mapping[str, Any], path: str | Path) -> Claim:
    """Read both strategies. The dump's betting must be the game's, and must reach the river."""
    if not isinstance(game, RangeGame):
        raise InputError(f"{path} is a TexasSolver dump. Give its command file as the game.")
    strategies: dict[int, dict[str, dict[str, Any]]] = {0: {}, 1: {}}
    try:
        for node, dealt, hands in _decisions(game, dump, game.tree[0], ()):
            assert node.player is not None
            strategies[node.player] |= {
                infoset_name(h, node, dealt): mix for h, mix in hands.items()
            }
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (KeyError, TypeError, ValueError, AttributeError):
        raise InputError(f"{path} is damaged: it is not laid out as TexasSolver dumps.") from None
    return Claim(strategies)


def _decisions(
    game: RangeGame, dumped: Mapping[str, Any] | None, node: Node, dealt: tuple[str, ...]
) -> Iterator[tuple[Node, tuple[str, ...], dict[str, dict[str, Any]]]]:
    """Walk the dump beside the tree. Give each decision, with each hand's mix."""
    if not node.actions or node.wagers[0] == node.wagers[1] == exact_amount("stack", game.stack):
        return
    where = line_name(node, dealt) or "the start"
    if not dumped or not dumped.get("dealcards" if node.player is None else "strategy"):
        raise InputError(
            f"it holds no strategy after {where}. Only a whole strategy can be judged: "
            f"dump it with set_dump_rounds {game.streets}."
        )
    board = set(parse_cards(game.board_name + "".join(dealt)))
    if node.actions == (ANY_CARD,):
        for card, below in dumped["dealcards"].items():
            if board.isdisjoint(parse_cards(card)):
                yield from _decisions(game, below, game.tree[node.children[0]], (*dealt, card))
        return
    theirs = dumped["strategy"]["actions"]
    ours = [_our_action(game, node, action) for action in theirs]
    if set(ours) != set(node.actions) or dumped["player"] == node.player:
        raise InputError(
            f"its tree is not the game's. At {where} it has {', '.join(theirs):.200} (in chips "
            f"added), where the game has {', '.join(node.actions)}. Set the sizes to match."
        )
    mixes = {}
    for hand, shares in dumped["strategy"]["strategy"].items():
        if board.isdisjoint(cards := parse_cards(hand)):
            mix = mixes[cards_name(sorted(cards, reverse=True))] = dict.fromkeys(ours, 0)
            for action, share in zip(ours, shares, strict=True):
                mix[action] += share
    yield node, dealt, mixes
    for their_action, action in zip(theirs, ours, strict=True):
        child = game.tree[node.children[node.actions.index(action)]]
        yield from _decisions(game, dumped.get("childrens", {}).get(their_action), child, dealt)


def _our_action(game: RangeGame, node: Node, theirs: str) -> str:
    verb, _, amount = theirs.partition(" ")
    for action, child in zip(node.actions, node.children, strict=True):
        added = sum(game.tree[child].wagers) - sum(node.wagers)
        if amount and action != "call" and abs(float(amount) - added) <= _PRINTED_ERROR * added:
            return action
    return theirs if amount else verb.lower()
