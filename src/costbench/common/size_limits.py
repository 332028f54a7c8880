"""Size limits. Input beyond them is refused at once, before it can exhaust the memory."""

from costbench.common.errors import InputError

MAX_BYTES = 2**30  # after decompression
MAX_ROW_BYTES = 2**24
MAX_CELLS = 50_000_000
MAX_COLUMNS = 5_000
MAX_CLASSES = 100


def check_limit(source: object, count: int, limit: int, what: str, advice: str = "") -> None:
    """Raise an InputError if `source` has more than `limit` of `what`, such as bytes or columns."""
    if count > limit:
        raise InputError(f"{source}: too many {what}: the limit is {limit:,}. {advice}".rstrip())
