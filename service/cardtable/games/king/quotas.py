"""Which contracts a player may still declare."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import astuple

from cardtable.games.king.contracts import PENALTIES, KingResult
from cardtable.games.king.rules import KingRules
from cardtable.games.moves import Contract
from cardtable.games.seats import BySeat, adding

EARLY_DEALS = 4


class Quotas(Struct, frozen=True, gc=False, cache_hash=True):
    penalties_left: BySeat[int] = (3, 3, 3, 3)
    trumps_left: BySeat[int] = (2, 2, 2, 2)
    contracts_left: tuple[int, ...] = (2,) * len(PENALTIES)
    """Indexed by penalty."""
    declared: int = 0

    def after(self, seat: int, contract: Contract) -> "Quotas":
        penalties, trumps, contracts, declared = astuple(self)
        if contract is Contract.TRUMP:
            return Quotas(penalties, adding(trumps, seat, -1), contracts, declared + 1)
        return Quotas(
            adding(penalties, seat, -1), trumps, adding(contracts, contract, -1), declared + 1
        )

    def objection(self, rules: KingRules, seat: int, contract: Contract) -> str | None:
        """Why the seat may not declare the contract, if it may not."""
        if contract is Contract.TRUMP:
            if not self.trumps_left[seat]:
                return "You have declared both of your trump contracts"
            if rules.no_early_trumps and self.declared < EARLY_DEALS:
                return f"At this table deals 1 to {EARLY_DEALS} must be penalties"
        elif not self.penalties_left[seat]:
            return "You have declared all three of your penalties"
        elif not self.contracts_left[contract]:
            return f"{contract.title} has already been played twice"
        return None

    def available(self, rules: KingRules, seat: int) -> list[Contract]:
        return [contract for contract in Contract if not self.objection(rules, seat, contract)]


def quotas_after(results: Iterable[KingResult]) -> Quotas:
    quotas = Quotas()
    for result in results:
        quotas = quotas.after(result.declarer, result.contract)
    return quotas
