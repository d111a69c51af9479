"""The one error that users are meant to see, and what they see of any other."""

FAULT = "Theta Lab hit a fault of its own. The terminal that runs it has the details."


class InputError(ValueError):
    """Bad input. The message is one line of plain text that names the cause."""
