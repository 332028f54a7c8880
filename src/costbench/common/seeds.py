"""Seeds come from names, so that adding a data set, a method or a matrix changes no other number."""

import hashlib


def derive_seed(*names: object) -> int:
    """A 32-bit seed that depends only on the names and their order, and is the same on every machine."""
    digest = hashlib.sha256("\0".join(map(str, names)).encode()).digest()
    return int.from_bytes(digest[:4], "big")
