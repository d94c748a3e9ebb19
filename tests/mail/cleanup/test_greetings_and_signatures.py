import pytest

from tests.support.reading import html, part, plain, read_mail

TEXT = "The pump stopped at 14:10."


@pytest.mark.parametrize(
    "greeting",
    [
        "Hi,\n\n",
        "Hi Sam\n",
        "Hi Phillip, ",
        "hi sam,\n",
        "Hello all!\n",
        "Dear Dr. Okafor:\n",
        "Good morning team - ",
        "Sam,\n\n",
        "Sam, ",
        "Hallo zusammen,\n",
        "Sehr geehrte Damen und Herren,\n\n",
        "Sehr geehrte Frau Univ.-Prof. Dr. Görg,\n\n",
        "Liebe Kolleginnen und Kollegen,\n",
        "Hallo Anna, hallo Tom,\n",
    ],
)
def test_a_greeting_goes(greeting):
    assert plain(greeting + TEXT) == [TEXT]


@pytest.mark.parametrize(
    "closing",
    [
        " Thanks.",
        " Thanks, Lisa",
        " Thank you. John Valdes",
        "\nCheers\nBo",
        "\n\nDana",
        "\n\nBest,\nBo",
        "\n\nKind regards,\n\nBo Nyman\nHead of Operations | Acme Ltd\nTel: +44 20 7946 0100\nwww.acme.example",
        "\n\nDana Reyes\nSenior network engineer\nAcme Ltd\nM: +44 7700 900412\nbo@acme.example",
        "\n\nDana Reyes\nAcme Ltd\n020 7946 0100",
        "\n\nThanks,\nThe Acme Team",
        "\n\nMit freundlichen Grüßen\n\ni. A. Uwe Kranz\nLeiter Technik\n\nKranz GmbH\nHauptstraße 2\n23552 Lübeck",
        "\n\nMit freundlichen Grüßen / Best regards\nUwe Kranz",
        "\nGruß Murat",
        "\nLG, Sonia :)",
        "\n\n-- \nBo Nyman\nAny old motto, at 9:00 or later",
        "\n\n--\nBo Nyman\nAcme Ltd",
        "\n\nSent from my iPhone",
        " Sent from my iPhone",
        "\nSent from my Samsung Galaxy S24",
        "\n\nSent from my phone, please excuse typos",
        "\n\nGet Outlook for iOS<https://app.example.com/o>",
        "\n\nSent from Mail for Windows",
        "\n\nSent with Proton Mail secure email.",
        "\n\nVon meinem iPhone gesendet",
        "\n\nGesendet von Outlook für Android <https://app.example.com/o>",
        "\n\n--\nDiese Nachricht wurde von meinem Android Mobiltelefon mit GMX Mail gesendet.",
    ],
)
def test_a_sign_off_or_signature_goes(closing):
    assert plain(TEXT + closing) == [TEXT]


@pytest.mark.parametrize(
    "signature",
    [
        '<br><span class="gmail_signature_prefix">-- </span><br><div class="gmail_signature">Bo, always busy</div>',
        '<pre class="moz-signature">-- \nBo, always busy</pre>',
        "<p>Regards</p><table><tr><td><b>Bo Nyman</b><br>Acme Ltd</td><td>Tel: 020 7946 0100</td></tr></table>",
    ],
)
def test_an_html_signature_goes(signature):
    assert html(f"<div>{TEXT}</div>{signature}") == [TEXT]


@pytest.mark.parametrize("closing", ["Thanks,\nBo\n", "Viele Grüße\nUwe\n\n", "-- \nBo Nyman\n\n"])
@pytest.mark.parametrize("postscript", ["P.S. Gate code 4417", "PS: Raum B12"])
def test_a_postscript_stays(closing, postscript):
    assert plain(f"{TEXT}\n\n{closing}{postscript}") == [TEXT, postscript]


@pytest.mark.parametrize(
    "after",
    [
        "The valve is shut too.",
        "Neuer Termin Montag",
        "Host: db-02",
        "Room changed to B12",
        "Call 555-0142",
        "Tor 4 defekt",
    ],
)
def test_a_statement_after_the_sign_off_stays(after):
    assert plain(f"{TEXT}\n\nThanks,\nBo\n\n{after}") == [TEXT, after]


@pytest.mark.parametrize(
    "line",
    [
        "Thanks for moving it to Friday.",
        "Thanks, Friday",
        "Thanks, but no.",
        "Danke, Raum 12 passt.",
        "Danke, Halle 9",
        "Best Western",
        "Hello world service is down",
        "Hi Sam the server is down",
        "Lieber Montag, bitte.",
        "Lieber nicht, das Tor klemmt.",
        "Sent from my phone because the VPN is down",
        "Unfortunately, I can't come.",
        "Nein, Sie nicht.",
        "Help!",
    ],
)
def test_a_line_that_only_opens_like_a_courtesy_stays(line):
    assert plain(line) == [line]
    assert plain(f"{TEXT}\n\n{line}") == [TEXT, line]


def test_a_few_capitalised_words_under_the_name_are_not_enough_for_a_signature():
    assert plain(f"{TEXT}\n\nThanks,\nBo\nGate Z25") == [TEXT, "Gate Z25"]


def test_text_after_thanks_in_the_middle_stays():
    assert plain("Got it.\nThanks!\nThe pump stopped again.")[-1] == "The pump stopped again."


def test_a_mail_that_only_says_thanks_keeps_it():
    assert plain("Thanks!") == ["Thanks!"]


def test_the_separators_of_grep_are_no_signature():
    assert plain("error on sda\n--\nerror on sdb\n--\nerror on sdc") == ["error on sda", "error on sdb", "error on sdc"]


@pytest.mark.parametrize(
    "closing",
    [
        "Thanks in advance and have a nice weekend!",
        "Danke und Gruß aus Kiel\nUwe",
        "Mit freundlichen Grüßen\nIm Auftrag\n\nUwe Lang",
        "Regards,\nBo Nyman (he/him)\nHead of Estates",
        "Regards,\nBo Nyman\nOffice hours: Mon-Fri 8:00-16:30",
        "Viele Grüße\nUwe Lang\n\nPraxis am Markt\nSprechzeiten: Mo-Fr 8:00-16:30 Uhr",
        "--\nDana Reyes\nkeeper of the pumps",
        "Von meinem/meiner Galaxy gesendet",
    ],
)
def test_wishes_pronouns_and_office_hours_go_with_the_signature(closing):
    assert plain(f"{TEXT}\n\n{closing}") == [TEXT]


def test_the_empty_line_of_a_journals_explanation_opens_no_signature():
    assert plain("-- Subject: Unit failed\n-- \n-- The unit db.service has failed.")[-1].endswith(
        "db.service has failed."
    )


@pytest.mark.parametrize(
    ("closing", "signature"),
    [
        ("", ""),
        ("-- \nmdadm on nas-2", "mdadm on nas-2"),
        ("Regards,\nBo", "Regards, Bo"),
        ("-- \n" + "x" * 2000, "x" * 1000),
    ],
    ids=["none", "marked", "sign-off", "long"],
)
def test_the_dropped_signature_is_kept_beside_the_passages(closing, signature):
    mail = read_mail(part(f"{TEXT}\n\n{closing}"))
    assert ([passage.text for passage in mail.passages], mail.signature) == ([TEXT], signature)


@pytest.mark.parametrize("above", ["--\n", "Thanks,\n", "Regards,\nBo Nyman\n"])
@pytest.mark.parametrize("alarm", ["Network Outage", "Disk Full", "Intruder", "Pumpe Defekt", "Resolved"])
@pytest.mark.parametrize("subject", ["Round", "Re: Round"])
def test_an_alarm_in_capitalised_words_is_no_name_or_role(above, alarm, subject):
    assert plain(f"{TEXT}\n\n{above}{alarm}", subject)[-1].endswith(alarm)


@pytest.mark.parametrize(
    "closing",
    [
        "Regards,\nWill Reed\nSite Manager\n020 7946 0100",
        "Regards,\nBo Nyman @bonyman\nSite Manager",
        "Regards,\nBo Nyman\nFounder @ pumpwerk",
        "Regards,\nBo Nyman\nFire Safety Officer",
        "__\nsite-crew mailing list\ncrew@example.org",
        "Sent with Airmail",
    ],
)
def test_a_signature_goes_although_its_name_firm_or_rule_is_unusual(closing):
    assert plain(f"{TEXT}\n\n{closing}") == [TEXT]


@pytest.mark.parametrize(
    "lines",
    [
        ["--", "No Heating", "Site Team", "020 7946 0100"],
        ["--", "Need Manager @ gate!"],
        ["-----", "Crew mailing list", "Nothing arrives."],
    ],
)
def test_text_that_looks_like_such_a_signature_stays(lines):
    assert " ".join(plain("\n".join([TEXT, *lines]), "Re: Round")) == " ".join([TEXT, *lines[1:]])


def test_a_last_word_under_two_dashes_stays():
    assert plain(f"{TEXT}\n--\nhurry\n", "Re: Round") == [TEXT, "hurry"]
    assert plain(f"{TEXT}\n--\nskipped\n") == [TEXT, "skipped"]
    assert plain(f"{TEXT}\n--\noverdue\n", "Re: Round") == [TEXT, "overdue"]


@pytest.mark.parametrize(
    ("below", "kept"), [("*Bo Nyman | Site Manager*", False), ("Bo Nyman", True), ("the site manager knows", True)]
)
def test_two_dashes_below_the_quote_open_a_signature_only_with_a_name_and_a_role(below, kept):
    assert plain(f"{TEXT}\n\nKim wrote:\n> Who knows?\n\n--\n{below}", "Re: Round") == [TEXT] + [below] * kept
