"""Tries an account as the daemon would use it."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from mailpager.config.intake import ImapSettings
from mailpager.errors import UserError
from mailpager.intake.imap.account import Account, MailboxError


@contextmanager
def logged_in(settings: ImapSettings) -> Iterator[Account]:
    """A connection for a command, whose failures name the account."""
    try:
        with closing(Account(settings)) as account:
            account.log_in()
            yield account
            account.log_out()
    except MailboxError as error:
        raise UserError(f"imap {settings.name}: {error}") from None


def check_account(settings: ImapSettings) -> None:
    """Logs in and opens every folder, or raises a UserError with the remedy."""
    with logged_in(settings) as account:
        for folder in settings.all_folders:
            account.open(folder)
