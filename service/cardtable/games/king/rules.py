"""King's house rules."""

from typing import NamedTuple


class KingRules(NamedTuple):
    must_discard_hearts: bool = False
    no_king_hearts_break: bool = False
    king_falls_under_ace: bool = False
    must_raise_trump: bool = False
    trumps_must_break: bool = False
    no_early_trumps: bool = False
    no_boys_ace_or_king: bool = False
    make_king_tricks: int = 0
    """How many tricks in one trump deal make King. With 0, none do."""
    positive_scores_win: bool = False
    short_match: bool = False
    redeal_without_honours: bool = False
    redeal_bare_heart: bool = False
    redeal_split_queens: bool = False
