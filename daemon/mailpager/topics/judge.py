"""Decides whether a mail is urgent for a recipient: rules first, then vetoes, then topics."""

from dataclasses import dataclass, replace
from typing import Literal

from mailpager.mail.model import Mail
from mailpager.topics.authentication import sender_passed
from mailpager.topics.codes import holds_sign_in_code, word_codes
from mailpager.topics.ratings import likelihood, rate_passages
from mailpager.topics.rules import Rule
from mailpager.topics.topic import Match, Topic
from mailpager.topics.verdict import Reason, Verdict
from mailpager.topics.vetoes import veto

SECURITY = "security"
ENTRIES_SHOWN = 12
NEAREST_EXPLAINED = 2  # topics further from paging give only their score
_LEANS = {"balanced": 0, "precision": 1, "recall": -1}


@dataclass(frozen=True, slots=True)
class Interests:
    topics: tuple[Topic, ...]
    rules: tuple[Rule, ...] = ()  # the first that matches decides
    page_all: bool = False
    lean: Literal["balanced", "precision", "recall"] = "balanced"
    auth_hosts: tuple[str, ...] = ()  # those whose Authentication-Results are believed


def judge(mail: Mail, interests: Interests, rated: bool = True) -> Verdict:
    """Only composing needs the passages `rated`."""
    doubted = bool(interests.auth_hosts) and not sender_passed(mail, interests.auth_hosts)
    verdict = _by_topics(mail, interests, doubted, rated)

    # The mail host checks the address. Anybody can claim a name.
    checked = replace(mail, sender_name="") if interests.auth_hosts else mail
    for rule in (rule for rule in interests.rules if rule.matches(mail)):
        if rule.page == "never":
            return _silenced(replace(verdict, rule=rule.name), f"rule {rule.name!r} never pages for it")
        if not (rule.names_a_sender and (doubted or not rule.matches(checked))):
            return _paged(replace(verdict, rule=rule.name, urgency=1.0), f"rule {rule.name!r} always pages for it")
        verdict = _noted(verdict, f"rule {rule.name!r} doesn't count: the mail host didn't confirm the sender")
    if interests.page_all:
        return _paged(verdict, "page_all makes every mail urgent")
    if cause := veto(mail, interests.auth_hosts):
        return _silenced(verdict, f"no topic may page: {cause}")
    return verdict


def _by_topics(mail: Mail, interests: Interests, doubted: bool, rated: bool) -> Verdict:
    found = ((topic.name, topic.match(mail)) for topic in interests.topics)
    matches = dict(sorted(found, key=lambda named: -named[1].margin))
    lean = _LEANS[interests.lean]
    thresholds = {name: match.words.threshold + lean * match.words.lean for name, match in matches.items()}
    paging = [name for name, match in matches.items() if match.scores.mail >= thresholds[name]]
    explained = {*paging, *list(matches)[:NEAREST_EXPLAINED]}
    reasons = [_reason(name, match, thresholds[name], name in explained) for name, match in matches.items()]

    if sign_in_code := holds_sign_in_code(mail):
        paging = [SECURITY] if SECURITY in matches else []
        reasons.insert(0, Reason(f"it holds a sign-in code, which only the topic {SECURITY} pages for"))
    return Verdict(
        urgent=bool(paging),
        topics=tuple(paging),
        reasons=tuple(reasons),
        ratings=rate_passages(mail, matches, paging, lean) if rated else (),
        urgency=max((likelihood(match.words, match.margin) for match in matches.values()), default=0.0),
        sender_doubted=doubted,
        hide_codes=sign_in_code and not paging,
        secret_words=word_codes(mail) if sign_in_code and not paging else (),
    )


def _reason(name: str, match: Match, threshold: float, explained: bool) -> Reason:
    score = match.scores.mail
    text = f"{name} scores {score:.2f}, {'reaching' if score >= threshold else 'below'} its threshold {threshold:.2f}"
    entries = match.words.explain(match.features, match.scores, ENTRIES_SHOWN) if explained else ()
    return Reason(text, name, score, threshold, tuple(entries))


def _noted(verdict: Verdict, text: str) -> Verdict:
    return replace(verdict, reasons=(Reason(text), *verdict.reasons))


def _paged(verdict: Verdict, why: str) -> Verdict:
    return replace(_noted(verdict, why), urgent=True)


def _silenced(verdict: Verdict, why: str) -> Verdict:
    ratings = tuple(replace(rating, topics=()) for rating in verdict.ratings)
    return replace(_noted(verdict, why), urgent=False, topics=(), ratings=ratings, urgency=0.0, vetoed=True)
