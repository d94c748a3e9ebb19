"""Decides whether a judged mail opens, repeats, updates or ends an alert, and queues its SMS. In doubt it gets one."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

from mailpager.compose.sms import SmsTexts
from mailpager.config.recipient import Recipient
from mailpager.mail.model import Mail
from mailpager.policy import all_clears, escalation, holds, quiet_hours, quieting, repeats
from mailpager.policy.context import Context
from mailpager.policy.matching.comparison import Relation, compare
from mailpager.policy.matching.description import Description
from mailpager.policy.notices import OWN_DOMAIN
from mailpager.store import alerts, mails, queue, schedules
from mailpager.store.alerts import Alert
from mailpager.store.queue import Outgoing, SmsKind
from mailpager.topics.verdict import Verdict

# A mail is compared with this many of its sender's latest alerts.
ALERTS_COMPARED, ALERTS_COMPARED_WITH_ALL_CLEAR = 20, 500


class Addressee(NamedTuple):
    recipient: Recipient  # or a team
    verdict: Verdict
    texts: SmsTexts | None  # None if nothing is to be sent
    wants_ok: bool = False


@dataclass(frozen=True)
class Incoming:
    """A mail that has been through the pipeline."""

    arrival: mails.Waiting
    mail: Mail
    addressees: list[Addressee]
    description: Description | None  # None if it was set aside
    relations: Mapping[int | None, Relation] | None = None  # to earlier alerts, if they are known without comparing


class Decision(NamedTuple):
    note: str = ""
    sms_id: int | None = None


class _Known(NamedTuple):
    """An alert that the mail bears on, with its latest SMS to the addressee, or to each member of the team."""

    alert: Alert
    relation: Relation
    latest: dict[str, Outgoing]

    @property
    def last_sms_id(self) -> int:
        return max(sms.id for sms in self.latest.values())


def admit(context: Context, incoming: Incoming) -> list[Decision]:
    """Records the mail's verdicts, brings its alerts up to date, and queues its SMS. Decides for each addressee."""
    db, arrival = context.db, incoming.arrival
    verdicts = [
        addressee.verdict for addressee in incoming.addressees if may_be_sent(addressee.verdict, incoming.description)
    ]
    if verdicts and not any(map(_cannot_wait, verdicts)) and schedules.wait_for_unread_check(db, arrival.id):
        return []
    admission = _Admission(context, incoming)
    identity = repeats.identity(incoming.mail) if verdicts and incoming.description else ""
    mails.finish(db, arrival, incoming.mail, identity, set_aside=incoming.description is None)
    # Someone who is an addressee and in a team too gets only the first SMS, so that must be the most pressing one.
    in_turn = sorted(incoming.addressees, key=partial(_priority, context), reverse=True)
    decided = {addressee.recipient.name: admission.decide(addressee, identity) for addressee in in_turn}
    decisions = [decided[addressee.recipient.name] for addressee in incoming.addressees]
    for (recipient, verdict, *_), decision in zip(incoming.addressees, decisions, strict=True):
        mails.add_verdict(db, arrival.id, recipient.name, verdict, *decision)
    return decisions


def may_be_sent(verdict: Verdict, description: Description | None) -> bool:
    """Mail that isn't urgent may still be the all-clear or other news of an alert that its sender has open."""
    may_be_news = description and (description.is_all_clear or description.clear or description.is_fault)
    return not verdict.vetoed and bool(verdict.urgent or may_be_news)


def _priority(context: Context, addressee: Addressee) -> tuple[bool, bool, bool]:
    team = context.config.team(addressee.recipient.name)
    return addressee.verdict.emergency, addressee.wants_ok, bool(team and team.rota)


def _cannot_wait(verdict: Verdict) -> bool:
    """Whether the mail pages even if it has been read in the mailbox."""
    return verdict.emergency or bool(verdict.rule)


class _Admission:
    def __init__(self, context: Context, incoming: Incoming) -> None:
        self._context, self._db, self._incoming = context, context.db, incoming
        self._description, self._received = incoming.description, incoming.arrival.received
        self._sender = mails.sender_of(incoming.mail)
        self._related = list(self._find_related())
        self._new_alert_id: int | None = None
        self._paged: dict[str, int] = {}  # the SMS to each person

    def decide(self, addressee: Addressee, identity: str) -> Decision:
        recipient, verdict, *_ = addressee
        mail = self._incoming.mail
        if mail.message_id.endswith(f"@{OWN_DOMAIN}"):
            return Decision("the pager's own report")
        if copy := repeats.earlier_copy(self._db, self._incoming.arrival, mail, identity, recipient.name, verdict):
            return Decision("a copy of an earlier mail", copy.sms_id)
        known = list(self._known_to(recipient))
        return self._all_clear(addressee, known) or self._not_urgent(addressee, known) or self._page(addressee, known)

    def _find_related(self) -> Iterator[tuple[Alert, Relation]]:
        if self._incoming.relations is not None:
            given = ((alerts.get(self._db, key), relation) for key, relation in self._incoming.relations.items())
            yield from ((alert, relation) for alert, relation in given if alert)
        elif ours := self._description:
            most = ALERTS_COMPARED_WITH_ALL_CLEAR if ours.is_all_clear else ALERTS_COMPARED
            for alert in alerts.of_sender(self._db, self._sender, ours.key, most):
                theirs = Description.from_json(alert.description) if alert.description else None
                relation = _relation(ours, theirs) if theirs else Relation.MAYBE
                # A mail that was overtaken on its way must not undo what a later one has said.
                if relation is not Relation.UNRELATED:
                    yield alert, Relation.MAYBE if self._received < alert.updated <= self._context.now else relation

    def _known_to(self, recipient: Recipient) -> Iterator[_Known]:
        names = self._context.config.members_of(recipient.name)
        for alert, relation in self._related:
            if latest := {name: sms for name in names if (sms := queue.latest_of_alert(self._db, alert.id, name))}:
                yield _Known(alert, relation, latest)

    def _all_clear(self, addressee: Addressee, known: list[_Known]) -> Decision | None:
        """A sure all-clear ends its alerts. A doubtful one ends none, and goes on to be sent like an alert."""
        recipient, verdict, texts, _ = addressee
        cleared = [alert for alert, relation, _ in known if relation is Relation.CLEARS and alert.is_open]
        may_be_fault = verdict.emergency and self._description and self._description.is_fault
        # A rule that never pages keeps the all-clear off the phone, but nobody need be woken for what is over.
        if not cleared or may_be_fault or not (texts or verdict.rule):
            return None
        for alert in cleared:
            alerts.update(self._db, alert.id, updated=self._received)
            alerts.close(self._db, alert.id)
        if not texts:
            return None
        # It also goes to those whom the alert reached by escalation. The mail's other addressees have their own turn.
        others = {each.recipient.name for each in self._incoming.addressees} - {recipient.name}
        sms = replace(self._sms(recipient, texts), emergency=verdict.emergency)
        told = all_clears.tell(self._context, cleared, sms, but=others, is_plain=self._incoming.relations is not None)
        return Decision(
            "the all-clear of an earlier alert", told.get(recipient.name) or next(iter(told.values()), None)
        )

    def _not_urgent(self, addressee: Addressee, known: list[_Known]) -> Decision | None:
        """News of an open alert is sent even if it isn't urgent by itself."""
        recipient, verdict, texts, _ = addressee
        ours = self._description
        # A doubtful all-clear is sent once after each fault, or a nightly success would page for a week.
        said_in = max((each.last_sms_id for each in known if each.relation is Relation.SAME), default=0)
        is_news = any(
            each.relation is Relation.UPDATE
            or (each.relation is Relation.MAYBE and ours and ours.is_all_clear and said_in < each.last_sms_id)
            for each in known
            if each.alert.is_open and each.alert.is_fault
        )
        by_topic_alone = verdict.topics == ("incidents",) and not (recipient.page_all or _cannot_wait(verdict))
        if verdict.urgent and not _cannot_wait(verdict) and mails.was_read(self._db, self._incoming.arrival.id):
            note = "it had been read in the mailbox"
        elif texts and (verdict.urgent or is_news) and (quieted := self._quieted(recipient, verdict)):
            note = quieted
        elif texts and is_news:
            return None
        elif ours and ours.is_only_all_clear and by_topic_alone:
            note = "an all-clear whose alert was not sent"
        elif texts and verdict.urgent:
            return None
        else:
            note = ""
        self._outdate(each for each in known if each.relation is not Relation.SAME)
        return Decision(note)

    def _quieted(self, recipient: Recipient, verdict: Verdict) -> str:
        kind = quieting.MailKind(self._sender, self._description_json, verdict.emergency)
        return quieting.note_on(self._db, recipient.name, kind, self._context.now)

    @cached_property
    def _description_json(self) -> str:
        return self._description.to_json() if self._description else ""

    def _page(self, addressee: Addressee, known: list[_Known]) -> Decision:
        recipient, verdict, texts, _ = addressee
        assert texts
        planned = escalation.plan(self._context, recipient, verdict, addressee.wants_ok)
        repeated = {person.name: self._repeated(person, addressee, known) for person in planned.first}
        people = [person for person in planned.first if not repeated[person.name]]
        people.sort(key=lambda person: bool(self._quieted(person, verdict)))  # the first SMS stands for the mail
        if not people:
            return Decision("a repeat of an earlier alert", repeated[planned.first[0].name])

        own = next((each for each in known if each.relation in (Relation.SAME, Relation.UPDATE)), None)
        # A further all-clear belongs to the alert that it has ended already.
        ended = next((each for each in known if each.relation is Relation.CLEARS and not each.alert.is_open), None)
        self._outdate(each for each in known if each is not own)
        alert = self._alert_for(own, ended, texts)
        ours = self._description
        may_be_over = ours and ours.is_all_clear and not ours.is_fault and any(each.alert.is_fault for each in known)
        follows_break_through = own and not verdict.urgent and any(sms.breaks_through for sms in own.latest.values())
        for person in (person for person in people if person.name not in self._paged):
            phrases = self._context.phrases(person)
            is_unclear = may_be_over and not verdict.emergency and not all_clears.reads_as_one(texts)
            sms = replace(
                self._sms(person, texts),
                alert_id=alert.id,
                prefix=phrases.say("probably_cleared") if is_unclear else "",
                ending=escalation.ending(self._context.config, phrases, addressee.wants_ok, alert.number),
                is_all_clear=not alert.is_open,
                # In a digest faults come first, then what a rule pages for, each by how sure the topics are.
                urgency=2 * bool(ours and ours.is_fault) + bool(verdict.rule) + verdict.urgency,
                emergency=verdict.emergency,
                breaks_through=bool(planned.are_on_call or follows_break_through)
                or quiet_hours.breaks_through(person, verdict, self._incoming.mail),
            )
            self._paged[person.name] = holds.enqueue(self._context, sms)
        sms_id = self._paged[people[0].name]
        if addressee.wants_ok:
            escalation.start(self._context, alert.id, planned, sms_id)
        return Decision("" if verdict.urgent else "news of an earlier alert", sms_id)

    def _repeated(self, person: Recipient, addressee: Addressee, known: list[_Known]) -> int | None:
        """The SMS of an earlier mail that has told the person the same, and asked for an OK if this mail does."""
        verdict = addressee.verdict
        window = repeats.window(self._context.config, verdict)
        for alert, relation, latest in known:
            if (
                (sms := latest.get(person.name))
                and sms.mail_id != self._incoming.arrival.id
                and (not addressee.wants_ok or alert.wants_ok or queue.acknowledged_by(self._db, alert.id))
                and self._description
                and sms.description
                and abs(self._received - sms.created) < window
                and (
                    repeats.can_be_repeated(self._db, sms, verdict)
                    or (sms.is_quieted and not sms.is_outdated and self._quieted(person, verdict))
                )
                and compare(self._description, Description.from_json(sms.description)) is Relation.SAME
            ):
                if relation is Relation.SAME:
                    self._move_on(alert)
                return sms.id
        return None

    def _alert_for(self, own: _Known | None, ended: _Known | None, texts: SmsTexts) -> Alert:
        """The known alert, opened again if it was cleared, or else a new one that all the mail's recipients share."""
        ours = self._description
        latest = {
            "about": texts.brief or texts.full,
            "key": ours.key if ours else "",
            "description": self._description_json,
            "is_fault": bool(ours and ours.is_fault),
            "is_open": True,
        }
        known = own or ended
        if own:
            self._move_on(own.alert, **latest)
        elif not ended and self._new_alert_id is None:
            arrival = self._incoming.arrival
            self._new_alert_id = alerts.add(
                self._db, sender=self._sender, mail_id=arrival.id, updated=arrival.received, **latest
            )
        alert = alerts.get(self._db, known.alert.id if known else self._new_alert_id)
        assert alert
        return alert

    def _move_on(self, alert: Alert, **changes: object) -> None:
        alerts.update(self._db, alert.id, mail_id=self._incoming.arrival.id, updated=self._received, **changes)

    def _outdate(self, changed: Iterable[_Known]) -> None:
        """Lets the earlier state page again after a change, so "on battery, on mains, on battery" makes three SMS."""
        for sms in (sms for known in changed for sms in known.latest.values() if not sms.is_all_clear):
            queue.update(self._db, sms.id, is_outdated=True)

    def _sms(self, recipient: Recipient, texts: SmsTexts) -> Outgoing:
        return Outgoing(
            recipient.name,
            recipient.phone,
            SmsKind.ALERT,
            texts.full,
            self._received,
            texts=texts.to_json(),
            mail_id=self._incoming.arrival.id,
            sender=self._sender,
            description=self._description_json,
        )


def _relation(later: Description, earlier: Description) -> Relation:
    """An all-clear that came with no known alert, and the fault that follows it, are one alert too."""
    if earlier.is_all_clear and not later.is_all_clear and compare(earlier, later) is Relation.CLEARS:
        return Relation.UPDATE
    return compare(later, earlier)
