"""The one exception that bad input raises."""


class InputError(ValueError):
    """The input cannot be used; the message names the cause and the cure."""
