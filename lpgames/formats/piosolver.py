"""PioSOLVER's tree settings, as its viewer saves or copies them: lines of ``#Name#Value``.

A saved file goes on with the solver's commands, which only spell the settings out.
"""

import re
from fractions import Fraction

from lpgames.catalog.holdem import STREETS
from lpgames.core.numbers import parse_number
from lpgames.errors import InputError
from lpgames.formats.text import excerpt

_SETTING = re.compile(r"^[ \t]*+#([\w.]++)#(.*)", re.MULTILINE)
_PASSED_OVER = re.compile(
    r"|#[^#]*|(?!remove_line|force_line|lock_node|set_strategy)[a-z_]++( [^#]*)?"
)
_SPOT = {
    "Range0": "oop",
    "Range1": "ip",
    "Board": "board",
    "Pot": "pot",
    "EffectiveStacks": "stack",
}
_SIZE = re.compile(r"(?P<share>\d+(\.\d+)?)%?|(?P<times>\d+(\.\d+)?)x|\d+c|a|all-?in|(?P<e>\d?e)")
_OFF = ("", "0", "false", "nolimit")
_SWITCHES = {
    "CapEnabled": ("Cap", "CapPerStreet", "CapMode"),
    "ICM.Enabled": ("ICM.",),
    "UseUnifiedBetAfterRaise": ("UnifiedBetAfterRaise",),
    "UseUnifiedRaiseAfterRaise": ("UnifiedRaiseAfterRaise",),
}
"""Settings that matter only when another turns them on, by the start of their names."""


def is_pio_tree(text: str) -> bool:
    """Tell whether a file holds such settings."""
    return any(found[1] in _SPOT for found in _SETTING.finditer(text))


class _Settings(dict[str, str]):
    """The settings that have not yet been honoured."""

    def flag(self, name: str) -> bool:
        if (value := self.pop(name, "false").lower()) not in ("true", "false"):
            raise InputError(f"{name} is True or False, not {excerpt(value)}.")
        return value == "true"

    def number(self, name: str, default: int) -> Fraction:
        try:
            return parse_number(self.pop(name, "") or str(default))
        except InputError as error:
            raise InputError(f"{name}: {error}.") from None

    def sizes(self, name: str, all_in: list[str]) -> str:
        """All-in is added only beside other sizes."""
        sizes = []
        for size in self.pop(name, "").lower().replace(",", " ").replace(";", " ").split():
            found, is_raise = _SIZE.fullmatch(size), name.endswith("RaiseSize")
            if not found or found["e" if is_raise else "times"]:
                raise InputError(f"{name} has the size {excerpt(size)}, which cannot be honoured.")
            sizes.append(f"{found['share']}%" if found["share"] else size.replace("x", "r"))
        return ",".join(sizes + all_in) if sizes else "none"


def pio_parameters(text: str) -> dict[str, object]:
    """Give the parameters of `Holdem` that build the same tree, or refuse by name."""
    settings = _Settings()
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if found := _SETTING.match(line):
            if settings.setdefault(found[1], found[2].strip()) != found[2].strip():
                raise InputError(f"line {number}: {found[1]:.60} is set twice.")
        elif not _PASSED_OVER.fullmatch(line):
            raise InputError(f"line {number}: {excerpt(line)} cannot be honoured.")
    settings.pop("TreeBuilding", None)
    spot = {ours: settings.pop(name, "") for name, ours in _SPOT.items()}
    parameters: dict[str, object] = {name: value for name, value in spot.items() if value}
    parameters |= {"chip": 1, "allin_threshold": settings.number("AllinThreshold", 100) / 100}
    parameters |= _betting(settings)
    merge = settings.number("MergeSimilarBetsThreshold", 0) / 100
    rake = {
        "rake": settings.number("Rake.Fraction", 0),
        "rake_cap": settings.number("Rake.Cap", 0),
    }
    parameters |= {"merge": merge} if settings.flag("MergeSimilarBets") else {}
    if settings.flag("Rake.Enabled"):
        if rake["rake"] and not rake["rake_cap"]:
            raise InputError("A Rake.Cap of 0 may mean no rake or no cap. Give the cap in chips.")
        parameters |= rake
    _refuse_the_rest(settings)
    return parameters


def _betting(settings: _Settings) -> dict[str, str]:
    limit = settings.number("AddAllinOnlyIfLessThanThisTimesThePot", 0) / 100
    parameters, no_reraise = {}, []
    for street in STREETS:
        for seat, suffix in (("oop", "Config."), ("ip", "ConfigIP.")):
            prefix = street.title() + suffix
            adds = settings.flag(prefix + "AddAllin")
            if adds and not limit:
                raise InputError(f"{prefix}AddAllin needs AddAllinOnlyIfLessThanThisTimesThePot.")
            lists = {
                "BetSize": f"{seat}_{street}_bets",
                "RaiseSize": f"{seat}_{street}_raise_sizes",
            }
            if seat == "oop" and street != "flop":
                lists["DonkBetSize"] = f"{street}_donks"
            for name, ours in lists.items():
                parameters[ours] = settings.sizes(prefix + name, [f"a<{limit}"] * adds)
        no_reraise += [street] * settings.flag(f"{street.title()}ConfigIP.Dont3bet")
    return parameters | {"no_reraise": ",".join(no_reraise)}


def _refuse_the_rest(settings: _Settings) -> None:
    off = [name for name in _SWITCHES if settings.get(name, "").lower() in _OFF]
    idle = ["CapEnabled", *(start for name in off for start in _SWITCHES[name])]
    refused = [
        name
        for name, value in settings.items()
        if not name.startswith(tuple(idle))
        and any(part not in _OFF for part in value.lower().split("\\n"))
    ]
    if refused:
        raise InputError(
            f"These settings cannot be honoured: {', '.join(refused):.400}. Delete their lines "
            "to solve the tree without them."
        )
