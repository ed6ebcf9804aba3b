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
        return self._spending(seat, contract, 1)

    def before(self, seat: int, contract: Contract) -> "Quotas":
        return self._spending(seat, contract, -1)

    def objection(self, rules: KingRules, seat: int, contract: Contract) -> str | None:
        """Why the seat may not declare the contract, if it may not."""
        if contract is Contract.TRUMP:
            if not self.trumps_left[seat]:
                if rules.short_match:
                    return "You have declared your trump contract"
                return "You have declared both of your trump contracts"
            if rules.no_early_trumps and self.declared < EARLY_DEALS:
                return f"At this table deals 1 to {EARLY_DEALS} must be penalties"
        elif not self.penalties_left[seat]:
            spent = "both" if rules.short_match else "all three"
            return f"You have declared {spent} of your penalties"
        elif not self.contracts_left[contract]:
            return f"{contract.title} has already been played twice"
        return None

    def available(self, rules: KingRules, seat: int) -> list[Contract]:
        return [contract for contract in Contract if not self.objection(rules, seat, contract)]

    def _spending(self, seat: int, contract: Contract, count: int) -> "Quotas":
        penalties, trumps, contracts, declared = astuple(self)
        if contract is Contract.TRUMP:
            trumps = adding(trumps, seat, -count)
        else:
            penalties = adding(penalties, seat, -count)
            contracts = adding(contracts, contract, -count)
        return Quotas(penalties, trumps, contracts, declared + count)


FULL_MATCH = Quotas()
SHORT_MATCH = Quotas(penalties_left=(2, 2, 2, 2), trumps_left=(1, 1, 1, 1))


def quotas_after(results: Iterable[KingResult], quotas: Quotas = FULL_MATCH) -> Quotas:
    for result in results:
        quotas = quotas.after(result.declarer, result.contract)
    return quotas
