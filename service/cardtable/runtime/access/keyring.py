"""The operator's secrets."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Keyring:
    api_keys: tuple[tuple[str, str], ...] = field(repr=False)
    """Pairs of a tenant and a key."""
    token_secrets: tuple[str, ...] = field(repr=False)
    """The first signs tokens, and any of them verifies one."""
    webhook_secrets: tuple[tuple[str, bytes], ...] = field(default=(), repr=False)
    """Pairs of a tenant and a secret. A webhook is signed with each of its tenant's."""
    read_keys: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    """Pairs of a tenant and a key."""
