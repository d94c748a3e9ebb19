import pytest

from mailpager.compose.composer import compose, compose_texts
from mailpager.compose.style import Style
from mailpager.mail.model import Kind, Passage
from mailpager.text import gsm
from mailpager.topics.verdict import Rating, Verdict
from tests.support.composing import CHAT, URGENT, candidates_of, mail_of, sms_of

MOVED = "The budget review has been moved to Friday, October 9th at 9:30 a.m. in room 4B."
RUSSIAN = "Сервер в Твери не отвечает с трёх часов ночи, нужно срочно перезагрузить маршрутизатор."


def test_a_mail_that_fits_is_sent_as_it_is():
    assert sms_of(MOVED, "Please come.") == f"Dana: Plans: {MOVED} Please come."


def test_the_news_is_found_among_the_chat():
    text = sms_of(*CHAT, MOVED, *CHAT[::-1])
    assert "moved to Fri" in text
    assert all(fact in text for fact in ("Oct", "9:30", "room 4B"))


def test_a_repeat_goes_from_the_text_and_not_from_the_subject():
    texts = candidates_of(MOVED, *CHAT, subject="Budget review")
    assert all(text.startswith("Dana: Budget review: ") for text in texts)
    assert any("9:30" in text and text.lower().count("budget") == 1 for text in texts)
    fields = [
        Passage("db-02 is down", Kind.LOG),
        Passage("Host: db-02", Kind.FIELD),
        Passage("Since: 02:17", Kind.FIELD),
    ]
    assert sms_of(*fields, subject="db-02 is down") == "Dana: db-02 is down: Since: 02:17"


def test_the_failed_row_wins_over_the_healthy_ones():
    rows = [Passage(f"vm-{n:02} {'FAILED' if n == 37 else 'OK'} {n} GB", Kind.ROW) for n in range(50)]
    assert sms_of(*rows, subject="Backups") == "Dana: Backups: vm-37 FAILED 37 GB"


def test_a_users_own_topic_decides_which_passage_is_shown():
    hives = "Two of the hives behind the barn are swarming and the bees have settled in the old pear tree."
    ratings = (Rating(0.05), Rating(0.05), Rating(0.95, ("bees",), (("hives", 4.0), ("bees", 4.0))))
    assert "swarming" in sms_of(
        MOVED.replace("moved to", "set for"), CHAT[0], hives, verdict=Verdict(True, ratings=ratings)
    )


@pytest.mark.parametrize(
    "link",
    [
        "https://evil.example/a?b=c",
        "www.evil.example",
        "evil.example/login",
        "(<http://evil.example>)",
        "ｗｗｗ.evil.example",
    ],
)
def test_links_are_left_out_wherever_they_stand(link):
    text = sms_of(f"Sign in at {link} by 17:00 today.", subject=f"Account locked, see {link}", name=link)
    assert "evil" not in text
    assert "17:00" in text


def test_the_host_that_is_down_stays():
    assert "shop.example.com is down" in sms_of("https://shop.example.com/health is down.")
    assert "db.example.com" in sms_of("No answer from db.example.com since 02:17.")


@pytest.mark.parametrize("code", ["771204", "771 204", "7 7 1 2 0 4", "G-771204", "77AB12"])
def test_a_sign_in_code_is_hidden_on_demand(code):
    mail = mail_of(f"Enter {code} within 15 minutes.", subject=f"Code {code}")
    verdict = Verdict(True, hidden_codes=(code,))
    assert compose(mail, verdict, Style()).text == "Dana: Code ****: Enter **** within 15 minutes."


def test_a_stray_emoji_or_curly_quote_does_not_halve_the_room():
    text = sms_of("O’Hara can’t open the “east” gate 🎉 so please call 555-0142 before 18:30 today.")
    assert text == "Dana: Plans: O'Hara can't open the \"east\" gate so please call 555-0142 before 18:30 today."


def test_an_emoji_that_carries_the_status_is_spelled_out():
    assert sms_of(Passage("api ✅", Kind.ROW), Passage("billing ❌", Kind.ROW)) == "Dana: Plans: api (OK); billing (X)"


def test_another_script_goes_as_ucs2_and_is_cut_between_words():
    text = sms_of(RUSSIAN, subject="Авария", foreign=True)
    assert text == "Dana: Авария: Сервер в Твери не отвечает с трёх часов ночи, нужно*"


def test_plain_ascii_is_a_setting():
    style = Style(ascii_only=True)
    assert sms_of("Die Brücke kostet 5 €.", style=style, language="de") == "Dana: Plans: Die Bruecke kostet 5 EUR."
    assert "Server v Tveri" in sms_of(RUSSIAN, style=style, foreign=True)


def test_more_parts_hold_more():
    assert sms_of(*CHAT, MOVED, style=Style(parts=2)).count(".") >= 3
    request = "Please send me the signed stock list and the figures for the third quarter by Thursday noon."
    text = sms_of(*CHAT, MOVED, request, *CHAT[::-1], style=Style(parts=2))
    assert (gsm.parts(text), "room 4B" in text, "signed stock list" in text) == (2, True, True)


def test_the_users_abbreviations_are_used():
    assert "rm 4B" in sms_of(MOVED, *CHAT, style=Style(abbreviations=(("Room", "rm"),)))


def test_level_0_deletes_no_word_of_a_passage_that_it_shows():
    assert MOVED in sms_of(*CHAT, MOVED, style=Style(max_level=0))


def test_what_is_reserved_comes_out_of_the_same_room():
    assert gsm.length(compose(mail_of(*CHAT, MOVED), URGENT, Style(), reserved=40).text) <= 120


@pytest.mark.parametrize("suffix", [" (mail 02:17)", " (no OK from ana) (reply OK) (mail 2027-01-12 12:00)"])
def test_a_note_gets_a_text_that_was_composed_to_leave_room_for_it(suffix):
    text = compose_texts(mail_of(*CHAT, MOVED), URGENT, Style()).between("3 held. ", suffix)
    assert text.startswith("3 held. Dana: ")
    assert text.endswith(suffix)
    assert (gsm.parts(text), "..." in text) == (1, False)


def test_the_kept_stretches_point_into_the_passages():
    mail = mail_of(*CHAT, MOVED, subject="Budget review")
    shown = [mail.passages[number].text[start:end] for number, start, end in compose(mail, URGENT, Style()).kept]
    assert any("October 9th at 9:30 a.m." in stretch for stretch in shown)


def test_the_sequels_hold_what_the_sms_left_out():
    mail = mail_of(*CHAT, MOVED)
    texts = [compose(mail, URGENT, Style()).text, *compose_texts(mail, URGENT, Style()).sequels]
    assert all(gsm.parts(text) == 1 for text in texts)
    assert all(word in " ".join(texts) for word in ("roses", "trumpet", "dismay"))
    assert sum("9:30" in text for text in texts) == 1
    assert compose_texts(mail_of(MOVED), URGENT, Style()).sequels == ()


def test_an_event_shows_when_and_where_and_its_title_once():
    title = "Quarterly infrastructure capacity planning with the platform team"
    event = Passage(f"Cancelled: {title}, Fri 5 Mar 09:30-11:00, Kestrel Room", Kind.EVENT)
    for passages in ([event], [event, *CHAT]):
        text = sms_of(*passages, subject=title)
        assert "Cancelled: Fri 5 Mar 09:30-11:00, Kestrel Room" in text
        assert text.count("capacity") == 1


def test_the_language_of_the_mail_gives_the_abbreviations():
    sentence = "Die Besprechung mit dem Vorstand ist am Donnerstag, 14. Oktober, um 9 Uhr im Rathaus, "
    text = sms_of(
        sentence + "und die Generalprobe beginnt am Samstag um 18 Uhr in der Aula.",
        language="de",
        style=Style(max_level=1),
    )
    assert "am Do, 14. Okt, um 9 Uhr" in text


def test_a_label_that_says_nothing_goes():
    labels = [Passage(f"{key} = {value}", Kind.FIELD) for key, value in (("job", "node-exporter"), ("env", "live"))]
    description = Passage("description = Disk is almost full (3.2% left) on db-04", Kind.FIELD)
    text = sms_of(*labels, description, *CHAT, subject="[FIRING:1] HostOutOfDiskSpace")
    assert "Disk is almost full (3.2% left) on db-04" in text
    assert "description" not in text


def test_no_sms_ends_on_a_heading():
    intro = "The following warning was logged by the disk monitor on Friday at 02:17:"
    assert not sms_of(intro, Passage("x" * 120, Kind.LOG), *CHAT).endswith(":")


def test_the_reading_is_shown_and_boilerplate_is_in_no_candidate():
    fields = ["Firmware: UPS 15.5", "device.serial: G204K31077", "Flags: 0x05060010", "battery.charge: 71"]
    footer = "We will never ask for your password, so please keep it to yourself at all times."
    texts = candidates_of(*(Passage(field, Kind.FIELD) for field in fields), footer, subject="UPS on battery")
    assert "battery.charge: 71" in texts[0]
    assert not any("password" in text for text in texts)


def test_spare_room_does_not_go_to_farewells():
    assert not any("Kay" in text for text in candidates_of(MOVED, *CHAT, "Talk to you soon, Kay"))


def test_a_cancelled_event_says_so_once():
    event = Passage("Cancelled: Review, Fri 5 Mar 09:30-11:00", Kind.EVENT)
    assert sms_of(event, subject="Canceled: Review") == "Dana: Canceled: Review: Fri 5 Mar 09:30-11:00"
