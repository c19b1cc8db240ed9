"""A push/fold profile, with what each action is worth."""

from typing import NamedTuple

from lpgames.core.arrays import Floats


class Chart(NamedTuple):
    """Arrays that go by `PushFold.decisions` and class.

    Attributes
    ----------
    shares
        The probability of going all in.
    folding, all_in
        What the seat that acts can expect from each action. NaN where that is not known.
    reach
        The probability that the class is dealt and play arrives.
    """

    shares: Floats
    folding: Floats
    all_in: Floats
    reach: Floats
