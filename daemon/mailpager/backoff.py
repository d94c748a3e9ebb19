"""How long to wait before trying again."""

FIRST_SECONDS = 1.0


def backoff(failures: int, longest: float) -> float:
    """Doubles with each failure in a row, up to `longest` seconds."""
    return min(FIRST_SECONDS * 2.0 ** min(failures - 1, 20), longest)
