"""Marks on whole mails. One as not urgent at once quiets that kind of mail for its recipient, and nothing else."""

from dataclasses import replace
from datetime import tzinfo
from typing import NamedTuple, Self

from mailpager.compose.sms import SmsTexts
from mailpager.mail.model import Mail
from mailpager.policy.matching.comparison import Relation, compare
from mailpager.policy.matching.description import Description, describe
from mailpager.store import mails, marks
from mailpager.store.database import Db
from mailpager.store.marks import ANY_TOPIC, EMERGENCY_SECONDS, Listed, Quieting, StoredMark
from mailpager.store.queue import QUIETED, Outgoing
from mailpager.text.explanations import when
from mailpager.topics.likeness import text_of
from mailpager.topics.verdict import Verdict

_NO_NAMES = {"sender", "unread", "more"}  # these items of a description name no thing


class MailKind(NamedTuple):
    """One alert of one sender."""

    sender: str
    description: str
    emergency: bool

    @classmethod
    def of_sms(cls, sms: Outgoing) -> Self:
        return cls(sms.sender, sms.description, sms.emergency)

    @classmethod
    def of_mail(cls, mail: Mail, verdict: Verdict) -> Self:
        return cls(mails.sender_of(mail), mails.storable(describe(mail, verdict).to_json()), verdict.emergency)

    def is_over(self, age: float) -> bool:
        """Whether it is an emergency so old that the same words would now tell of a new one."""
        return self.emergency and age > EMERGENCY_SECONDS


class MarkedMail(NamedTuple):
    recipient: str
    raw: bytes
    kind: MailKind
    about: str  # its SMS
    example: str = ""

    @classmethod
    def of_sms(cls, sms: Outgoing, raw: bytes) -> Self:
        return cls(sms.recipient, raw, MailKind.of_sms(sms), SmsTexts.from_json(sms.texts).full)

    @classmethod
    def of_mail(cls, recipient: str, raw: bytes, mail: Mail, verdict: Verdict, texts: SmsTexts) -> Self:
        # An alarm that a topic finds is no example, or every all-clear in its layout would page.
        example = "" if verdict.topics else mails.storable(text_of(mail))
        return cls(recipient, raw, MailKind.of_mail(mail, verdict), texts.full, example)


def mark(db: Db, mail: MarkedMail, should_page: bool, now: float, age: float = 0) -> None:
    """`age` is how long ago the mail came."""
    stored = StoredMark(mail.recipient, ANY_TOPIC, should_page, mail.raw)
    if should_page:
        unquiet(db, mail.recipient, mail.kind)
        marks.add(db, stored, made=now, about=mail.about, sender=mail.kind.sender, example=mail.example, is_new=False)
    elif mail.kind.is_over(age):
        marks.add(db, stored, made=now, about=mail.about, sender=mail.kind.sender)
    else:
        marks.add(db, stored, made=now, about=mail.about, **mail.kind._asdict())


def take_back(db: Db, mark_id: int) -> None:
    """Removes a mark, and any other that would keep the same mail quiet."""
    if (listed := marks.listed(db, mark_id)) is None:
        return
    for own in (each for each in marks.quieting(db, listed.recipient, listed.sender) if each.id == mark_id):
        unquiet(db, own.recipient, MailKind(own.sender, own.description, own.emergency))
    marks.remove(db, mark_id)


def unquiet(db: Db, recipient: str, kind: MailKind) -> None:
    for each in marks_on(db, recipient, kind):
        marks.remove(db, each.id)


def marks_on(db: Db, recipient: str, kind: MailKind) -> list[Quieting]:
    """The recipient's marks against this kind of mail, newest first."""
    found = marks.quieting(db, recipient, kind.sender) if kind.description else []
    parsed = Description.from_json
    return [each for each in found if _is_of_kind(parsed(kind.description), parsed(each.description), kind.emergency)]


def mark_against(db: Db, recipient: str, kind: MailKind, now: float) -> Quieting | None:
    """The mark that quiets the mail now. Only the mark on an emergency quiets one, and not for long."""
    for each in marks_on(db, recipient, kind):
        if abs(now - each.made) < EMERGENCY_SECONDS if each.emergency else not kind.emergency:
            return each
    return None


def note_on(db: Db, recipient: str, kind: MailKind, now: float) -> str:
    """For `why`. It is empty unless a mark quiets the mail."""
    if not (found := mark_against(db, recipient, kind, now)):
        return ""
    return f"{QUIETED} for {recipient} by mark {found.id}, which says that this kind of mail shouldn't page"


def effect_of(mark: Listed, zone: tzinfo | None) -> str:
    if mark.topic:
        return f"{'not ' * (not mark.relevant)}{mark.topic}"
    if not mark.is_quieting:
        return "should page" if mark.relevant else "not urgent"
    return f"quiet until {when(mark.made + EMERGENCY_SECONDS, zone)}" if mark.emergency and mark.made else "quieted"


def _is_of_kind(later: Description, marked: Description, is_emergency: bool) -> bool:
    """Whether it is a repeat. A fault that names its thing, such as a camera, may also bring another picture."""
    if later.key != marked.key:  # this spares most comparisons
        return False
    if not is_emergency and later.is_fault and later.named.keys() - _NO_NAMES:
        later = replace(later, attachments=marked.attachments)
    return compare(later, marked) is Relation.SAME
