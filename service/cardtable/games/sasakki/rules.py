"""Sasakki's house rules."""

from typing import NamedTuple


class SasakkiRules(NamedTuple):
    forbid_own_interrupt: bool = False
    forbid_red_pig_interrupt: bool = False
    spade_three_leads: bool = False
