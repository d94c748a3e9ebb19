"""No candidate may say something else than the mail."""

import re

import pytest

from mailpager.compose.composer import compose
from mailpager.compose.style import Style
from mailpager.mail.model import Kind, Passage
from tests.support.composing import CHAT, URGENT, candidates_of, mail_of, shortened_to, shortenings_of, sms_of

# A sentence, a word of its statement, and what must stay wherever that word does.
ENGLISH = [
    ("I am no longer able to attend the planning session in the large room on Friday.", "attend", "no longer"),
    ("Neither the slot on Tuesday nor the slot on Wednesday works for the visiting auditors.", "works", "Neither"),
    ("It is unlikely that the part for the main pump will arrive at the depot by Thursday.", "arrive", "unlikely"),
    ("If the weather holds, we will meet at the north gate at 9am and Sam will bring the ropes.", "Sam", "If"),
    ("We will meet at the north gate of the park at 9am on Saturday unless it rains.", "meet", "unless"),
    ("The review with the finance team is on Monday at 3pm, but Priya may have to cancel it.", "Mon", "cancel"),
    ("The new pump will probably be delivered to the depot in Leeds on Thursday.", "delivered", "probably"),
    ("Everyone in the group should come to the briefing at noon except the night shift.", "come", "except"),
    ("Please send no more than three slides about the new product line to Ana by Friday.", "slides", "no more than"),
    ("We will meet in room 4 on the second floor instead of the cafeteria on Friday.", "cafeteria", "instead of"),
    ("The board has decided to call the annual retreat in the mountains off after the storm.", "call", "off"),
    ("I would love to come to the party on Saturday, but I am in Boston with my sister.", "party", "but"),
    ("The meeting was on Tuesday at 10, and now it is on Wednesday at 2.", "Tue", "now"),
    ("The budget review has been moved from 3pm to 4:30pm in room 12, so please tell the others.", "3pm", "4:30pm"),
    ("We can meet on Monday at 3pm in the old hall or on Tuesday at 4pm in the new one.", "4pm", "Tue"),
    ("The signed forms for the new starters have to reach the front desk by Thursday.", "Thu", "by"),
    ("The van will come to the depot at some time between the morning break and the lunch hour.", "between", "lunch"),
    ("Do not restart the primary database server in Frankfurt before the backup has finished.", "restart", "finished"),
    ("Do not restart the primary database server in Frankfurt before the backup has finished.", "restart", "not"),
    ("Pay the builder the last 900 EUR on Friday only after you have checked the new roof.", "Pay", "checked"),
    ("The ferry to the island will leave at 6:10am instead of 9:40am on Saturday.", "9:40", "6:10"),
    ("If you would like to join the ride on Sunday, please return the form by Thursday.", "form", "If"),
    ("The plan was to close the north road on Sunday at 6am; the council thought better of it.", "Sun", "council"),
]
GERMAN = [
    ("Leider fällt das Training der ersten Mannschaft am Montag um 18 Uhr wegen Krankheit aus.", "fällt", "aus"),
    ("Leider fällt das Training am Montag um 18 Uhr wegen Krankheit aus.", "fällt", "Leider"),
    ("Ich sage den Termin beim Steuerberater in der Innenstadt am Mittwoch hiermit ab.", "Termin", " ab"),
    ("Ich habe am Freitag wegen der langen Sitzung im Rathaus leider keine Zeit für dich.", "Fr", "keine"),
    ("Wir treffen uns am Samstag um 10 Uhr am alten Bahnhof, falls es nicht regnet.", "treffen", "falls"),
    ("Ich würde gern am Samstag zu deiner Feier kommen, aber ich bin bei meinen Eltern in Graz.", "Sa", "aber"),
    ("Sollte der Zug pünktlich sein, bin ich um 9 Uhr im Büro und wir können alles besprechen.", "9 Uhr", "Sollte"),
]


@pytest.mark.parametrize(
    ("language", "sentence", "word", "needed"),
    [*(("en", *case) for case in ENGLISH), *(("de", *case) for case in GERMAN)],
)
def test_what_turns_a_statement_around_stays_with_it(language, sentence, word, needed):
    with_word = [text for text in shortenings_of(sentence, language=language) if word in text]
    assert with_word
    assert [text for text in with_word if needed.lower() not in text.lower()] == []


def test_a_denial_keeps_what_narrows_it():
    texts = shortenings_of("I can't come to the morning session with the auditors on Friday.")
    assert all("morning session" in text and "Fri" in text for text in texts)


def test_an_explanation_may_go_and_leaves_a_mark():
    sentence = "We will meet in room 4 on Friday, because the kitchen is being painted."
    assert shortened_to("We will meet in room 4 on Friday", sentence) == "We will meet in room 4 on Fri*"


def test_a_clause_on_its_own_loses_its_conjunction():
    sentence = "The printer on our floor has a new driver, and the team will meet on Friday at noon."
    assert shortened_to("and the team will meet on Friday at noon", sentence) == "The team will meet on Fri at noon."
    assert not any(text.lstrip("*").startswith(("&", "and", "And")) for text in shortenings_of(sentence, rooms=[40]))


def test_a_cancellation_at_the_very_end_is_shown():
    lunch = "Lunch is on Friday at noon at the Olive Tree, and I have booked a table for eight people."
    texts = candidates_of(lunch, *CHAT, "Update: it is cancelled.", subject="Lunch")
    assert "cancelled" in texts[0]
    assert all("cancelled" in text for text in texts if "Fri" in text)


def test_a_time_is_never_shown_without_a_cancellation_further_down():
    texts = candidates_of("The picnic is on Friday at noon in the park.", *CHAT, "The picnic has just been cancelled.")
    assert any("Fri" in text for text in texts)
    assert all("cancelled" in text for text in texts if "Fri" in text)


def test_a_pronoun_never_gets_another_antecedent():
    audit = "The audit is on Friday at 10 in room 4."
    texts = candidates_of(audit, *CHAT, "We had also planned a picnic.", "It is cancelled.")
    assert "cancelled" in texts[0]
    assert all("picnic. It is cancelled." in text for text in texts if "cancelled" in text)


def test_a_condition_in_the_next_sentence_stays():
    texts = candidates_of(*CHAT, "We sail on Saturday at 9 from the east pier.", "But only if the wind drops.")
    assert "sail" in texts[0]
    assert all(re.search("only if (the )?wind drops", text) for text in texts if "sail" in text)


def test_an_item_never_loses_a_heading_that_denies_it():
    items = [Passage(f"db-0{n} in Frankfurt at 23:00", Kind.ROW) for n in range(9)]
    texts = candidates_of("Do not restart these servers:", *items, *CHAT)
    assert "Do not restart these servers: db-00" in texts[0]
    assert texts[0].endswith("*")
    assert all("Do not restart these servers: db-0" in text and "*" in text for text in texts if "db-0" in text)


def test_a_status_stands_under_its_own_job():
    jobs = {"files": "Success", "mail": "Success", "erp": "Failed", "web": "Success", "wiki": "Success"}
    fields = [f for job, status in jobs.items() for f in (f"Job: {job}", "Start: 01:00", f"Status: {status}")]
    texts = candidates_of(*(Passage(field, Kind.FIELD) for field in fields), subject="Backups")
    assert "Dana: Backups: Job: erp; Start: 01:00; Status: Failed" in texts
    assert all(re.fullmatch("Dana: Backups: Job: erp; (Start: 01:00; )?Status: Failed", text) for text in texts)


@pytest.mark.parametrize("style", [Style(), Style(max_level=0)])
def test_a_subject_too_long_for_an_sms_keeps_its_verdict(style):
    subject = "The meeting with " + "the auditors and the lawyers and " * 6 + "the board is not taking place"
    assert all("not taking place" in text for text in candidates_of(subject=subject, style=style))


@pytest.mark.parametrize(
    "retraction",
    [
        "That has now fallen through.",
        "Scrap that.",
        "It does not.",
        "That only holds for new staff.",
        "Sadly the hall burnt.",
    ],
)
def test_a_short_retraction_stays_with_a_long_announcement(retraction):
    announcement = (
        "Several of you seem to think that the forklift training for the night shift and the agency staff "
        "takes place on Monday, March 8 at 6:00 p.m. in Hall C of the old works."
    )
    texts, needed = candidates_of(CHAT[0], announcement, retraction, CHAT[1]), retraction.split(maxsplit=2)[-1]
    assert needed in texts[0]
    assert all(needed in text for text in texts if "training" in text)


def test_a_sentence_that_is_broken_off_keeps_its_exception():
    sentence = (
        "All members of the operations, maintenance and laboratory teams must attend the safety briefing on "
        "Tuesday, March 16 at 8:00 a.m. in the main canteen, except those who already did the course in January."
    )
    assert all("except" in text for text in shortenings_of(sentence, rooms=(90, 130)) if "8am" in text)


def test_a_verdict_is_not_taken_for_a_phrase_that_may_go():
    sentence = "Die Spedition hat angerufen und hält es für sicher, dass die Pumpe am Freitag im Lager eintrifft."
    texts = [
        compose(mail_of(sentence, language="de"), URGENT, Style(), reserved).text for reserved in range(40, 110, 10)
    ]
    assert all("sicher" in text for text in texts if "hält" in text)


def test_when_and_where_stand_alone_only_where_nothing_turns_them_around():
    block = (
        "Annual Ethics Lecture Featuring William Drake Founder of a charity that {} young people in business "
        "Friday, October 12, 4:00 pm, Fargo Room School of Business"
    )
    assert shortened_to("Friday, October 12, 4:00 pm", block.format("supports")).startswith("Fri, Oct 12, 4pm")
    assert all("cancelled" in text for text in shortenings_of(block.format("cancelled on"), rooms=[50]))


def test_each_failed_job_keeps_its_status():
    jobs = {"files": "Failed", "mail": "Success", "erp": "Failed", "web": "Success", "wiki": "Success", "crm": "Failed"}
    fields = [field for job, status in jobs.items() for field in (f"Job: {job}", f"Status: {status}")]
    assert sms_of(*(Passage(field, Kind.FIELD) for field in fields), subject="Backups").count("Failed") == 3


def test_a_low_level_is_exceeded_rather_than_no_text_sent():
    asked = "Tom hat gefragt, ob du am Samstag von 22 bis 6 Uhr seine Schicht auf der großen Station übernehmen kannst."
    settled = "Das hat sich inzwischen erledigt, du brauchst also nichts weiter zu tun."
    assert "erledigt" in sms_of(asked, settled, language="de", style=Style(max_level=1))


def test_a_bare_reading_keeps_its_label():
    fields = ["Measured: 2.1 C", "Required: 16.0 C", "Outside: -7.4 C", "Pipe temperature: 14 C", "Vents: 0%"]
    alarm = "Alarm: Heating failure, air temperature below the absolute minimum in the block with the seedlings"
    texts = candidates_of(*(Passage(field, Kind.FIELD) for field in (alarm, *fields)), subject="Nursery")
    assert "2.1 C" in texts[0]
    assert not any(re.search(r"(;|Nursery:) \*?-?\d", text) for text in texts)


@pytest.mark.parametrize(
    ("language", "passages", "needed"),
    [
        (
            "en",
            [
                "Thank you for asking Dr. Ames to open the spring fair in the market hall on Saturday, May 8 at 10am.",
                "Unfortunately, he has other duties in Leeds that week and will be unable to take part.",
            ],
            "unable",
        ),
        (
            "de",
            [
                "Zunächst vielen Dank für die lebhafte Runde am 6.11., die Folien liegen inzwischen im Ordner.",
                "Ich hatte bis eben gehofft, dass es noch irgendwie geht, aber da ich seit Tagen keine Stimme mehr "
                "habe und mir das Reden von der Ärztin schlicht verboten wurde, entfällt die Probe morgen.",
            ],
            "entfällt",
        ),
    ],
)
def test_a_refusal_is_shown_even_where_it_is_hard_to_cut(language, passages, needed):
    assert needed in sms_of(*passages, language=language)


@pytest.mark.parametrize(
    ("level", "kept"),
    [
        (0, "The new pump really reached the depot quickly in a van"),
        (2, "new pump reached depot quickly in van"),
        (3, "pump reached depot quickly in van"),
        (4, "pump reached depot in van"),
        (5, "pump reached depot"),
    ],
)
def test_a_level_deletes_only_its_own_kinds_of_phrase(level, kept):
    sentence = "The new pump really reached the depot quickly in a van."
    texts = shortenings_of(sentence, rooms=(len(kept) + 8, 60), level=level)
    shown = [set(re.findall(r"\w+", text.lower())) for text in texts]
    assert set.intersection(*shown) == set(kept.lower().split())


def test_a_sentence_that_loses_its_opening_gets_no_capital_that_the_alphabet_lacks():
    assert shortened_to("à 14h30 en salle B", "Rendez-vous donc à 14h30 en salle B.", "fr").startswith("à 14h30")
