"""A receipt as it is stored."""

import struct
import zlib

# The request's fingerprint, the version of its first event, and how many events it caused.
RECEIPT = struct.Struct(">8sIH")
KEPT_OF_A_FINGERPRINT = 3


def abridged(fingerprint: bytes) -> bytes:
    """What a packed table keeps of a fingerprint. In a receipt, zeros make up the rest."""
    return zlib.crc32(fingerprint).to_bytes(4)[:KEPT_OF_A_FINGERPRINT]
