"""The one exception that users are meant to see."""


class SubaspectError(ValueError):
    """Bad input, settings or surroundings. The message names the cause and, where there is one, the fix."""
