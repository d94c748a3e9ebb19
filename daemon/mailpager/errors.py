class UserError(Exception):
    """A mistake that the user can mend. The message says what happened, where, and what to do next."""


class ConfigMistake(UserError):
    """One that shows only when a part starts, and that no restart will mend."""
