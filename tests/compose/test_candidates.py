"""The search proposes different SMS, and all of them show what must be shown."""

import re
from dataclasses import replace
from functools import partial
from itertools import combinations

import pytest

from mailpager.compose import composer
from mailpager.compose.composer import compose, compose_texts, propose
from mailpager.compose.search import candidates
from mailpager.compose.style import Style
from mailpager.mail.model import Kind, Passage
from mailpager.text import gsm
from mailpager.topics.verdict import Rating
from tests.support.composing import CHAT, URGENT, RandomDecoder, candidates_of, mail_of, shortenings_of, sms_of

NEED = "The auditors need the signed stock list."
QUESTION = "Could you send it to Omar by Thursday noon?"
LETTER = (CHAT[0], NEED, QUESTION, "The audit itself starts on Friday at 9 in the small hall.", CHAT[1])
BUSY_LETTER = (
    *LETTER[1:4],
    "Please book the large van for Wednesday at 8, and call the depot on 555-0142 about the new pallets.",
    "The fire drill is on Monday at 11, and the canteen closes at 2 that day.",
    "We also need your travel receipts for March, which come to about 340 EUR.",
)


def fields(*texts):
    return [Passage(text, Kind.FIELD) for text in texts]


def alerts(hosts):
    text = "description = {} has been unreachable for more than 5 minutes."
    return [field for host in hosts for field in fields(f"instance = {host}", "job = node", text.format(host))]


def test_there_are_several_candidates_that_differ_in_their_words():
    words = [set(re.findall(r"\w+", text.lower())) for text in candidates_of(*BUSY_LETTER)]
    assert 5 <= len(words) <= composer.MOST_CANDIDATES
    assert all(len(one ^ other) >= 2 for one, other in combinations(words, 2))


def test_a_question_is_a_candidate_on_its_own():
    question = "Could you send the signed stock list to Omar by Thursday noon?"
    assert f"Dana: Plans: {question}" in candidates_of(CHAT[0], question, CHAT[1])


def test_a_question_comes_with_what_it_refers_to():
    assert all("stock list" in text for text in candidates_of(*LETTER) if "send it" in text)


def test_the_sms_is_the_first_candidate():
    assert compose(mail_of(*LETTER), URGENT, Style()) == propose(mail_of(*LETTER), URGENT, Style())[0]


@pytest.mark.parametrize("seed", range(3))
def test_no_rating_costs_a_cancellation_its_place(monkeypatch, seed):
    monkeypatch.setattr(candidates, "Decoder", partial(RandomDecoder, seed))
    assert all("cancelled" in text for text in candidates_of(*LETTER, "The party on Saturday is cancelled."))


def test_the_request_and_what_it_refers_to_are_chosen_from_amid_small_talk():
    text = sms_of(*LETTER)
    assert [part in text for part in ("stock list", "Omar by Thu", "garden", "trumpet")] == [True, True, False, False]


def test_without_the_encoder_the_passage_that_made_the_mail_urgent_is_shown(broken_encoder):
    verdict = replace(URGENT, ratings=tuple(Rating(score=float(text is QUESTION)) for text in LETTER))
    assert "Omar by Thu" in sms_of(*LETTER, verdict=verdict)


def test_the_number_of_an_item_is_not_shown_alone():
    texts = candidates_of("1.", NEED, "2.", QUESTION, "3.", *CHAT)
    assert not [text for text in texts if re.search(r"\b3\.", text)]


def test_a_mail_that_fits_is_its_only_candidate_and_needs_no_search(monkeypatch):
    monkeypatch.delattr(composer, "CandidateSearch")
    assert candidates_of(NEED) == [f"Dana: Plans: {NEED}"]


def test_all_texts_of_a_mail_come_from_one_search(monkeypatch):
    searches, search = [], composer.CandidateSearch
    monkeypatch.setattr(composer, "CandidateSearch", lambda *given: searches.append(given) or search(*given))
    texts = compose_texts(mail_of(*LETTER[:4], "Please call me on 555-0142 if the list isn't ready."), URGENT, Style())
    assert len(searches) == 1
    assert gsm.length(texts.brief) <= 48 < gsm.length(texts.short) <= 128 < gsm.length(texts.full)


@pytest.mark.parametrize("subject", ["Notification", "New alert for your account"])
def test_the_brief_text_names_the_host_and_the_fault_under_a_generic_subject(subject):
    opening = "The following event was recorded by the monitoring system at one of your sites."
    mail = mail_of(opening, *fields("Host: db-02", "Problem: Disk full", "Ticket: 5512"), subject=subject)
    brief = compose_texts(mail, URGENT, Style()).brief
    assert "db-02" in brief
    assert "Disk full" in brief


def test_a_sentence_never_breaks_off_at_a_verb_that_needs_its_phrase():
    mail = mail_of("I still plan on flying back to the island with the others on Thursday.", *CHAT)
    assert all("flying" in compose(mail, URGENT, Style(), reserved).text for reserved in (0, 40, 80, 100))


@pytest.mark.parametrize("count", [2, 3, 12])
def test_every_firing_host_is_named_or_counted_and_no_resolved_one_is_shown(count):
    hosts = [f"web-{n:02}" for n in range(count)]
    passages = [f"[{count}] Firing", *alerts(hosts), "[2] Resolved", *alerts(["db-01", "db-02"])]
    for text in candidates_of(*passages, subject="Hosts"):
        more = re.search(r"\(\+(\d+)\)", text)
        assert sum(host in text for host in hosts) + (int(more[1]) if more else 0) == count
        assert "db-0" not in text


def test_hosts_are_not_counted_in_a_mail_that_is_too_long_to_read_whole():
    passages = ["Firing", *alerts(f"web-{n:02}" for n in range(40)), "Resolved", *alerts(f"db-{n}" for n in range(40))]
    texts = candidates_of(*passages, subject="[FIRING:40] Hosts")
    assert all("(FIRING:40)" in text and "web-" in text and "*" in text for text in texts)
    assert not any("(+" in text or "db-" in text for text in texts)


def test_an_all_clear_keeps_what_stands_under_its_resolved_heading():
    passages = ["Problem", *CHAT, "Resolved", "The link to db-01 has been back since 09:15."]
    assert any("back since 09:15" in text for text in candidates_of(*passages, subject="Resolved: link to the site"))


def test_every_candidate_shows_the_failing_row_of_a_table():
    row = "Name: vm-{}; Status: {}; Size: 40 GB; Errors: {}"
    rows = [row.format(n, *(("Failed", "snapshot lost") if n == 7 else ("Success", "none"))) for n in range(9)]
    texts = candidates_of(*(Passage(text, Kind.ROW) for text in rows), subject="Backups")
    assert all(re.search("vm-7; (Status: )?Failed", text) and "Success" not in text for text in texts)
    assert any("snapshot lost" in text for text in texts)


def test_no_cut_leaves_an_equals_sign_without_its_name():
    line = "#1: sysDescr = JUNOS 22.4R3; bgpPeerIdentifier = 192.0.2.9; bgpPeerState = idle; bgpError = timer expired;"
    texts = shortenings_of(line, rooms=range(40, 120, 5))
    assert texts
    assert not [text for text in texts if re.search(r"(^|[;*] ?)=", text)]


def test_a_long_subject_keeps_its_host():
    subject = "Alert from the monitoring of the northern data centre for core7.example.org - BGP session down"
    assert "core7" in sms_of(*LETTER, subject=subject)


@pytest.mark.parametrize("code", ["839120", "839 120", "G-839120"])
def test_no_rating_costs_a_wanted_sign_in_code_its_place(monkeypatch, code):
    monkeypatch.setattr(candidates, "Decoder", partial(RandomDecoder, 0))
    passages = [f"Never share your verification code {code} with anyone.", *LETTER]
    assert all(code in text for text in candidates_of(*passages, verdict=replace(URGENT, shows_codes=True)))


def test_an_emergency_is_shown_although_its_sentence_has_standard_words():
    call = "Jim has come off the roof and is shouting for help behind the barn."
    verdict = replace(URGENT, ratings=(Rating(1.0, emergency=True),))
    assert "off the roof" in sms_of(call, *LETTER, verdict=verdict)
