"""Showing text that came from a user's files."""

import re

# Controls other than tab and newline, undecodable bytes of file names, and overrides of direction.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


def printable(text: object) -> str:
    r"""Spell out the characters that a terminal would obey or a page could not hold.

    >>> print(printable("\x1b[2JZo\u00eb"))
    \x1b[2JZoë
    """
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], str(text))
