"""Failures whose message is meant for the user: the thing, the cause and the way out."""


class UserError(Exception):
    """A failure that the user can put right."""


class InputError(UserError):
    """The input is empty, malformed or past a limit."""


class SetupError(UserError):
    """A model, corpus or address is missing or unfit for the job."""


class BusyError(UserError):
    """The same call may succeed later."""
