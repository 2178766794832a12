"""The error that a user can fix."""


class InputError(ValueError):
    """A mistake in a file or a setting.

    The message is one or two lines that name the file, the cause and the remedy. The command
    line prints it without a traceback.
    """
