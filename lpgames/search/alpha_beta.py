"""Alpha-beta in negamax form: the one search behind both plain and compiled rules.

The code keeps to what numba compiles, and runs unchanged as Python. It walks an explicit stack of
nodes, so that it can pause for the clock and go on. Scores are whole numbers, from the side of the
player who moves, and change sign only when the mover does.

A node's score is a lower bound on its minimax value if it passed the window's floor, and an upper
bound if it stayed under the ceiling (Knuth and Moore, 1975). The table's move is tried first, and
then the *killers*: the last two moves that caused a cutoff at this ply. Later moves are first tried
with a null window, and searched again only if they beat the best so far (Reinefeld, 1983). A bound
is also *sure* if it rests on no guess: then it holds at every greater depth, and in the whole game.

Of the four `parts`, two are the rules and two the transposition table:

``advance(rules, node, move, child)``
    Put the next position in `child`, with `flips`, `over`, `lowest` and `highest`, and with its
    `score` if the game is over or the child's `depth` is spent.
``expand(rules, node)``
    List `moves`, and set `count`.
``recall(table, tally, node)``
    Set `score`, `flags`, `choice` and `recalled_depth` from the table, and say whether it knew.
``remember(table, tally, node)``
    Store them.
"""

from typing import Any

AT_LEAST, AT_MOST, SURELY_AT_LEAST, SURELY_AT_MOST = 1, 2, 4, 8
EXACT = AT_LEAST | AT_MOST
SURE = SURELY_AT_LEAST | SURELY_AT_MOST
_PROVEN = EXACT | SURE

START, FINISHED = -1, -2


def search(
    path: Any,
    ply: int,
    budget: int,
    ordering: bool,
    tally: Any,
    rules: Any,
    table: Any,
    parts: Any,
) -> int:
    """Visit up to `budget` nodes, going on from `ply`. Give the ply to go on from, or FINISHED."""
    advance, expand = parts.advance, parts.expand
    recall, remember = parts.recall, parts.remember
    if ply == START:
        ply = 0
        tally.nodes += 1
        expand(rules, path[0])
        _open(path[0], ordering)
    pause = tally.nodes + budget
    while tally.nodes < pause:
        node = path[ply]
        if node.tried < node.count and node.alpha < node.ceiling:
            child = path[ply + 1]
            child.depth = node.depth - 1
            advance(rules, node, node.moves[node.tried], child)
            tally.nodes += 1
            if ply >= tally.deepest:
                tally.deepest = ply + 1
            if not _is_settled(node, child, tally):
                child.choice = child.no_move
                if not (recall(table, tally, child) and _memory_settles(child)):
                    expand(rules, child)
                    _open(child, ordering)
                    ply += 1
                    continue
        else:
            _close(node)
            if ply == 0:
                return FINISHED
            remember(table, tally, node)
            ply -= 1
            node, child = path[ply], node
        _absorb(node, child, ordering)
    return ply


def sure_sides(flags: int, mover: int) -> tuple[bool, bool]:
    """Read off a node's flags whether player 1 surely gets at least its score, and at most."""
    at_least, at_most = bool(flags & SURELY_AT_LEAST), bool(flags & SURELY_AT_MOST)
    return (at_most, at_least) if mover else (at_least, at_most)


def _is_settled(parent: Any, node: Any, tally: Any) -> bool:
    """Set a node's window. Score it without trying its moves, if the rules allow it."""
    beta = parent.alpha + 1 if parent.scouting else parent.beta
    if node.flips:
        node.alpha, node.beta = -beta, -parent.alpha
    else:
        node.alpha, node.beta = parent.alpha, beta
    node.length = 0
    # A position of known value is followed past the horizon, so that the line shows that value.
    node.is_leaf = node.over or (node.depth <= 0 and node.lowest < node.highest)
    if node.is_leaf:
        tally.leaves += 1
        node.flags = _PROVEN if node.over else EXACT
        if node.over or (node.lowest < node.beta and node.highest > node.alpha):
            return True
    if node.lowest >= node.beta:
        node.score, node.flags = node.lowest, AT_LEAST | SURELY_AT_LEAST
    elif node.highest <= node.alpha:
        node.score, node.flags = node.highest, AT_MOST | SURELY_AT_MOST
    else:
        return False
    node.is_leaf = False
    return True


def _memory_settles(node: Any) -> bool:
    """Tell whether the recalled bound lies outside the window. Inside it, the line is wanted."""
    sure = node.flags & SURE
    if node.recalled_depth < node.depth:
        node.flags = sure
    node.flags |= sure >> 2
    if node.score >= node.beta:
        return bool(node.flags & AT_LEAST)
    return bool(node.score <= node.alpha and node.flags & AT_MOST)


def _open(node: Any, ordering: bool) -> None:
    node.tried = 0
    node.scouting = False
    node.floor = node.alpha
    node.ceiling = node.beta if node.beta < node.highest else node.highest
    node.flags = SURELY_AT_MOST
    if ordering and node.count > 1:
        for move in (node.older_killer, node.killer, node.choice):
            if move != node.no_move and move != node.moves[0]:
                _bring_forward(node, move)


def _bring_forward(node: Any, move: Any) -> None:
    moves = node.moves
    place = 0
    while moves[place] != move:
        place += 1
        if place == node.count:
            return
    listed = moves[place]  # It may differ from `move` in type, as 1 does from 1.0.
    while place:
        moves[place] = moves[place - 1]
        place -= 1
    moves[0] = listed


def _absorb(node: Any, child: Any, ordering: bool) -> None:
    """Take a finished child's score into its parent."""
    score, flags = child.score, child.flags
    if child.flips:
        score = -score
        flags = (flags & SURELY_AT_LEAST) << 1 | (flags & SURELY_AT_MOST) >> 1
    if node.scouting and node.alpha < score < node.beta and not child.is_leaf:
        node.scouting = False  # The same move comes again, with the whole window.
        return
    node.flags &= flags | SURELY_AT_LEAST
    if node.tried == 0 or score > node.score:
        node.score = score
        node.flags = node.flags & SURELY_AT_MOST | flags & SURELY_AT_LEAST
    if score > node.alpha:
        node.alpha = score
        node.choice = node.moves[node.tried]
        if score < node.beta:
            _extend_line(node, child)
        elif node.killer != node.choice:
            node.older_killer, node.killer = node.killer, node.choice
    node.tried += 1
    node.scouting = ordering


def _extend_line(node: Any, child: Any) -> None:
    node.line[0] = node.choice
    for place in range(child.length):
        node.line[place + 1] = child.line[place]
    node.length = child.length + 1


def _close(node: Any) -> None:
    """Say what kind of bound the node's score is."""
    if node.tried < node.count:
        node.flags &= SURELY_AT_LEAST
    if node.score > node.floor:
        node.flags |= AT_LEAST
    if node.score < node.beta:
        node.flags |= AT_MOST
    if node.score <= node.lowest:
        node.flags |= SURELY_AT_LEAST
    if node.score >= node.highest:
        node.flags |= SURELY_AT_MOST


STEPS = (_is_settled, _memory_settles, _open, _bring_forward, _absorb, _extend_line, _close)
"""What must be compiled along with `search`."""
