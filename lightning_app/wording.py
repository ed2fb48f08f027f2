"""Pieces of the messages that users read."""


def counted(number: int, noun: str) -> str:
    """Such as "1 word" and "1,200 words"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"
