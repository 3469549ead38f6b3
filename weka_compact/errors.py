"""Errors that a user can act on."""


class WekaCompactError(Exception):
    """Names a cause and its fix. The command line prints the message, without a traceback."""


class InputError(WekaCompactError, ValueError):
    """A file, name or option cannot be used as given."""


class JavaError(WekaCompactError, RuntimeError):
    """Java or WEKA is missing, or has too little memory."""


class LearnerError(WekaCompactError, RuntimeError):
    """A WEKA learner threw while it was trained or applied."""
