"""How much of the benchmark to run."""

from dataclasses import dataclass

TABLES = 200


@dataclass(frozen=True)
class Plan:
    node: str
    paths: tuple[str, ...]
    rounds: int
    tables: int
    """In play at once. The larger loads are multiples of it."""
    backlog: int
    archived: int

    @property
    def fewer_rounds(self) -> int:
        """For the figures that have no target and are not in the headline."""
        return (self.rounds + 1) // 2
