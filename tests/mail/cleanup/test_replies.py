import pytest

from tests.support.reading import html, mail, multipart, part, plain, texts

NEW = "Now at 21:30."
OLD = "Is 19:15 still on?"
OUTLOOK = "From: Kim Lo <kim@example.com>\nSent: Monday, January 11, 2027 9:05 AM\nTo: Dana\nSubject: Cutover\n"
OUTLOOK_DE = "Von: Kim Lo\nGesendet: Montag, 11. Januar 2027 09:05\nAn: Dana\nBetreff: Umzug\n"
OUTLOOK_HTML = (
    "<b>From:</b> Kim Lo &lt;kim@example.com&gt;<br><b>Sent:</b> Monday, January 11, 2027 9:05 AM<br>"
    "<b>To:</b> Dana<br><b>Subject:</b> Cutover"
)
GMAIL = "On Mon, Jan 11, 2027 at 9:05\u202fAM Kim Lo <kim@example.com> wrote:"
GMAIL_HTML = GMAIL.replace("<", "&lt;")

PLAIN_HISTORIES = {
    "outlook": f"{OUTLOOK}\n{OLD}",
    "outlook with a rule": f"________________________________\n{OUTLOOK}\n{OLD}",
    "outlook with a marker": f"-----Original Message-----\n{OUTLOOK}\n{OLD}",
    "outlook for mac": f"From: Kim <kim@example.com>\nDate: Mon, 11 January 2027 at 09:05\nTo: D\nSubject: X\n\n{OLD}",
    "outlook with a long list": OUTLOOK.replace("Dana", "a@example.com;\nb@example.com;\nc@example.com") + f"\n{OLD}",
    "outlook on behalf": OUTLOOK.replace("com>", "com> On Behalf Of\nRobin Hart") + f"\n{OLD}",
    "outlook through gmail": f"*From:* Kim\n*Sent:* Monday, 11 January 2027 09:05\n*To:* D\n*Subject:* X\n\n{OLD}",
    "german outlook": f"{OUTLOOK_DE}\n{OLD}",
    "german outlook with a marker": f"-----Ursprüngliche Nachricht-----\n{OUTLOOK_DE}\n{OLD}",
    "outlook appointment": f"-----Original Appointment-----\n{OUTLOOK}When: 19:15\n",
    "gmail": f"{GMAIL}\n\n> {OLD}",
    "gmail wrapped before wrote": f"{GMAIL.replace(' wrote', chr(10) + 'wrote')}\n\n> {OLD}",
    "gmail wrapped twice": f"On Mon, Jan 11, 2027 at 9:05 AM Duty Desk <\ndesk@example.com>\nwrote:\n\n> {OLD}",
    "old gmail": f"2027-01-11 9:05 GMT+01:00 Kim Lo <kim@example.com>:\n\n> {OLD}",
    "german gmail": f"Am Mo., 11. Jan. 2027 um 09:05 Uhr schrieb Kim Lo <\nkim@example.com>:\n\n> {OLD}",
    "german gmail app": f"Kim Lo <kim@example.com> schrieb am Mo., 11. Jan. 2027, 09:05:\n\n> {OLD}",
    "german gmail app wrapped": f"Leitstelle Nord <nord@example.com> schrieb am Mo., 11. Jan. 2027,\n09:05:\n\n> {OLD}",
    "french gmail": f"Le lun. 11 janv. 2027 à 09:05, Kim <kim@example.com> a écrit :\n\n> {OLD}",
    "apple": f"> On 11 Jan 2027, at 09:05, Kim Lo <kim@example.com> wrote:\n> \n> \ufeff{OLD}",
    "german apple": f"> Am 11.01.2027 um 09:05 schrieb Kim Lo <kim@example.com>:\n> \n> {OLD}",
    "thunderbird": f"On 1/11/27 09:05, Kim Lo wrote:\n> {OLD}",
    "german thunderbird": f"Am 11.01.27 um 09:05 schrieb Kim Lo:\n> {OLD}",
    "yahoo": f"   On Monday, January 11, 2027, 09:05:00 AM GMT, Kim Lo <kim@example.com> wrote:  \n \n {OLD}",
    "german yahoo": f"Am Montag, 11. Januar 2027, 09:05 MEZ hat Kim <k@example.com> Folgendes geschrieben:\n\n{OLD}",
    "gmx": f'Gesendet: Montag, 11. Januar 2027 um 09:05 Uhr\nVon: "Kim" <kim@example.com>\nAn: D\nBetreff: X\n{OLD}',
    "open-xchange": f"> Kim <kim@example.com> hat am 11.01.2027 09:05 CET geschrieben:\n> \n> {OLD}",
    "samsung": f"-------- Original message --------From: Kim Date: 11/01/2027 09:05 To: Dana Subject: X {OLD}",
    "zoho": f"---- On Mon, 11 Jan 2027 09:05:00 +0100 Kim <kim@example.com> wrote ---\n\n{OLD}",
    "horde": f"Zitat von Kim Lo <kim@example.com>:\n\n> {OLD}",
    "bare name": f"Kim wrote:\n> {OLD}",
    "no attribution": f"> {OLD}\n>> Or 18:00?",
    "ticket system": f"##- Please type your reply above this line -##\n\n{OLD}",
}
HTML_HISTORIES = {
    "gmail": f'<div class="gmail_quote"><div class="gmail_attr">{GMAIL_HTML}<br></div>'
    f'<blockquote class="gmail_quote">{OLD}</blockquote></div>',
    "apple": f'<div><br><blockquote type="cite">{GMAIL_HTML}<br></blockquote></div><blockquote type="cite">{OLD}',
    "thunderbird": f'<div class="moz-cite-prefix">Am 11.01.27 um 09:05 schrieb Kim:<br></div>'
    f'<blockquote type="cite">{OLD}',
    "outlook": f'<div style="border-top:solid #E1E1E1 1.0pt"><p class="MsoNormal">{OUTLOOK_HTML}</p></div><p>{OLD}</p>',
    "outlook web": f'<div id="appendonsend"></div><hr><div id="divRplyFwdMsg">{OUTLOOK_HTML}</div><div>{OLD}</div>',
    "outlook in another language": f'<hr><div id="divRplyFwdMsg"><b>Van:</b> Kim<br><b>Verzonden:</b> 9:05</div>{OLD}',
    "yahoo": f'<div class="yahoo_quoted"><div>{GMAIL_HTML}</div><div><br></div><div>{OLD}</div></div>',
    "gmx": '<div name="quote"><div><b>Gesendet:</b>&nbsp;Montag, 11. Januar 2027 um 09:05 Uhr<br><b>Von:</b> Kim<br>'
    f'<b>An:</b> Dana<br><b>Betreff:</b> X</div><div name="quoted-content">{OLD}</div></div>',
    "unmarked blockquote": f"<p>Kim wrote:</p><blockquote>{OLD}</blockquote>",
    "blockquote with a bar": f'<blockquote style="border-left:1px solid #ccc">{OLD}</blockquote>',
}


@pytest.mark.parametrize("history", PLAIN_HISTORIES.values(), ids=PLAIN_HISTORIES)
def test_the_history_under_a_plain_reply_goes(history):
    assert plain(f"{NEW}\n\n{history}\n", "Re: Cutover") == [NEW]


@pytest.mark.parametrize("history", HTML_HISTORIES.values(), ids=HTML_HISTORIES)
def test_the_history_under_an_html_reply_goes(history):
    assert html(f"<div>{NEW}</div>{history}", "AW: Cutover") == [NEW]


@pytest.mark.parametrize("name", ["outlook", "outlook for mac", "gmail", "apple", "yahoo", "german outlook"])
def test_the_history_goes_although_the_subject_was_changed(name):
    entity = part(f"{NEW}\n{PLAIN_HISTORIES[name]}", "text/plain", "In-Reply-To: <a@example.com>")
    assert texts(entity, "New plan") == [NEW]


@pytest.mark.parametrize("name", ["outlook", "gmail", "apple", "yahoo"])
def test_the_history_goes_although_no_header_shows_a_reply(name):
    assert plain(f"{NEW}\n\n{PLAIN_HISTORIES[name]}") == [NEW]


@pytest.mark.parametrize(
    "quote",
    [
        f"{GMAIL}\n> {OLD}",
        f"{GMAIL}\n# {OLD}",
        f"{GMAIL}\n[...]\n> {OLD}",
        f"{GMAIL}\n| {OLD}\n| Or 18:00?",
        f"{GMAIL}\n    Kim> {OLD}\n    Kim> Or 18:00?",
        f"-----Original Message-----\n{OUTLOOK}\n> {OLD}",
    ],
)
def test_an_answer_below_the_quote_stays(quote):
    assert plain(f"{quote}\n\n{NEW}\n", "Re: Cutover") == [NEW]


def test_answers_between_quotes_stay():
    assert plain(f"{GMAIL}\n> Which host?\nedge-9\n> {OLD}\n{NEW}\n> Thanks", "Re: Plan") == ["edge-9", NEW]


def test_answers_between_html_quotes_stay():
    quote = '<blockquote class="gmail_quote">{}</blockquote>'
    body = f"<div>{GMAIL_HTML}</div>{quote.format('Which host?')}<div>edge-9</div>{quote.format(OLD)}<div>{NEW}</div>"
    assert html(f'<div class="gmail_quote">{body}</div>', "Re: Plan") == ["edge-9", NEW]


def test_a_signature_above_the_quote_does_not_take_the_answer_below():
    assert plain(f"See below.\n-- \nDana\n\n{GMAIL}\n> {OLD}\n{NEW}", "Re: Plan") == ["See below.", NEW]


def test_the_words_that_spill_from_a_wrapped_quote_go():
    quote = "> We had planned to start the cutover of the two routers on the roof at\n19:15\n> if nobody objects."
    assert plain(f"{quote}\n\n{NEW}", "Re: Plan") == [NEW]


@pytest.mark.parametrize("name", ["outlook", "gmail"])
def test_a_reply_with_nothing_new_has_no_passages(name):
    assert plain(PLAIN_HISTORIES[name], "Re: Cutover") == []


@pytest.mark.parametrize("subject", ["Plan", "Re: Plan"])
@pytest.mark.parametrize(
    "lines",
    [
        ["On Monday we start at 9:00.", "Bring the keys."],
        ["On Monday the vendor wrote:", "The part arrives at 14:00."],
        ["On 12 Jan the vendor wrote:", "The part arrives at 14:00."],
        ["Am Montag schrieb der Kunde:", "Die Anlage steht."],
        ["From: Berlin", "To: Hamburg", "Date: 3 May 2027 09:05", "Seat: 14"],
        ["Von: Berlin", "An: Hamburg", "Datum: 03.05.2027", "Gleis: 7"],
        ["Disk use:", ">90% on db-02"],
        ["The original message was lost.", "Send it by 14:00."],
    ],
)
def test_text_that_only_looks_like_a_marker_stays(lines, subject):
    assert " ".join(plain("\n".join(["Note this.", *lines]), subject)) == " ".join(["Note this.", *lines])


def test_an_alert_keeps_the_header_fields_of_the_mail_that_it_reports():
    lines = ["Held in quarantine.", "From: x@example.net", "To: me@example.org", "Subject: Invoice", "Virus: Eicar"]
    assert plain("\n".join(lines)) == lines


def test_output_with_a_leading_angle_stays_in_a_mail_that_is_no_reply():
    assert plain("Changed:\n\n> PermitRootLogin yes") == ["Changed:", "PermitRootLogin yes"]


def test_what_a_new_mail_quotes_is_its_news():
    assert plain("The vendor wrote:\n> It arrives at 14:00.") == ["The vendor wrote: It arrives at 14:00."]


@pytest.mark.parametrize("line", ["Ask Bo <bo@example.org> about it", "On 12 Jan we start at 9"])
def test_the_line_above_a_short_attribution_is_no_part_of_it(line):
    assert plain(f"{line}\nKim wrote:\n> {OLD}", "Re: Plan") == [line]


def test_a_table_in_the_history_is_not_taken_for_a_quote():
    assert plain(f"{NEW}\n\n{OUTLOOK}\n| a | b |\n| c | d |\n\n{OLD}", "RE: Plan") == [NEW]


def test_a_line_that_an_mbox_escaped_is_no_quote():
    assert plain("Note this.\n\n>From 14:00 the gate is shut.\n", "Re: Gate")[1] == "From 14:00 the gate is shut."


HEADER = "From: Works <works@example.net>\nDate: Mon, 11 Jan 2027 at 09:05\nSubject: Water\nTo: Dana <d@example.org>\n"
HEADER_DE = "Von: Werk <werk@example.net>\nBetreff: Wasser\nDatum: 11. Januar 2027 um 09:05:00 MEZ\nAn: Dana\n"
TEXT = "Block K4 is shut off from 13:30."


def quoted(text):
    return "".join(f"> {line}\n" for line in text.split("\n"))


FORWARDS = {
    "gmail": f"---------- Forwarded message ---------\n{HEADER}\n\n{TEXT}",
    "apple": f"Begin forwarded message:\n\n{quoted(HEADER + chr(10) + TEXT)}",
    "apple for mac": quoted(f"Begin forwarded message:\n\n{HEADER}\n{TEXT}"),
    "german apple": quoted(f"Anfang der weitergeleiteten Nachricht:\n\n{HEADER_DE}\n{TEXT}"),
    "thunderbird": f"-------- Weitergeleitete Nachricht --------\n{HEADER_DE.replace(': ', ': ' + chr(9))}\n\n{TEXT}",
    "outlook": f"{OUTLOOK}\n{TEXT}",
    "outlook with a marker": f"-----Original Message-----\n{OUTLOOK}\n{TEXT}",
    "german outlook": f"________________________________\n{OUTLOOK_DE}\n{TEXT}",
    "mutt": f"----- Forwarded message from W <w@example.net> -----\n\n{HEADER}\n{TEXT}\n\n"
    "----- End forwarded message -----",
    "wrapped subject": "---------- Forwarded message ---------\n"
    + HEADER.replace("Water", "Water\nworks")
    + f"\n{TEXT}",
    "quoted": f"{GMAIL}\n> {TEXT}",
    "twice": f"{OUTLOOK.replace('Cutover', 'FW: Water')}\n{OUTLOOK}\n{TEXT}",
}


@pytest.mark.parametrize("forward", FORWARDS.values(), ids=FORWARDS)
@pytest.mark.parametrize("comment", [[], ["Yours, I think."]])
def test_a_forward_gives_its_comment_and_the_forwarded_text(forward, comment):
    assert plain("\n\n".join([*comment, forward]), "WG: Water") == [*comment, TEXT]


@pytest.mark.parametrize("name", ["gmail", "apple", "apple for mac"])
def test_a_forward_is_known_by_its_marker_under_any_subject(name):
    assert plain(f"Look.\n\n{FORWARDS[name]}", "Re: Water") == ["Look.", TEXT]


def test_the_signature_above_a_forward_does_not_take_the_forwarded_text():
    assert plain(f"FYI\n\n-- \nDana Reyes\nAcme\n\n{FORWARDS['gmail']}", "Fwd: Water") == ["FYI", TEXT]


@pytest.mark.parametrize("signature", ["-- \nDana", "Kind regards\nDana Reyes\nAcme Ltd\nTel 020 7946 0100"])
def test_a_signature_that_is_the_only_comment_on_a_forward_goes(signature):
    assert plain(f"{signature}\n\n{FORWARDS['outlook']}", "EXTERNAL: FW: Water") == [TEXT]


def test_a_mail_that_is_nothing_but_a_pasted_mail_is_a_forward():
    assert plain(FORWARDS["outlook"], "Water") == [TEXT]


def test_the_history_inside_a_forwarded_reply_goes():
    body = f"{OUTLOOK.replace('Cutover', 'RE: Cutover')}\n{NEW}\n\n{OUTLOOK}\n{OLD}"
    assert plain(body, "FW: Cutover") == [NEW]


def test_a_forward_inside_the_history_of_a_reply_goes():
    assert plain(f"{NEW}\n\n{OUTLOOK}\n{FORWARDS['gmail']}", "RE: Fwd: Water") == [NEW]
    assert plain(f"{NEW}\n\n{GMAIL}\n{quoted(FORWARDS['gmail'])}", "Re: Fwd: Water") == [NEW]


@pytest.mark.parametrize(
    "forward",
    [
        f'<div class="gmail_quote"><div class="gmail_attr">---------- Forwarded message ---------<br>{OUTLOOK_HTML}'
        f"</div><br><div>{TEXT}</div></div>",
        f'<blockquote type="cite"><div>Begin forwarded message:</div><br><div>{OUTLOOK_HTML}</div><br>{TEXT}',
        f'<hr><div id="divRplyFwdMsg">{OUTLOOK_HTML}</div><div>{TEXT}</div>',
        "<div>-------- Forwarded Message --------<table><tr><th>Subject:</th><td>Water</td></tr><tr><th>Date:</th>"
        f"<td>Mon, 11 Jan 2027 09:05</td></tr><tr><th>From:</th><td>Works</td></tr></table><br>{TEXT}</div>",
    ],
)
def test_an_html_forward_gives_the_forwarded_text(forward):
    assert html(forward, "Fwd: Water") == [TEXT]


def test_an_attached_mail_is_read_after_the_comment():
    inner = mail(multipart("alternative", part(TEXT), part(f"<p>{TEXT}</p>", "text/html")), "Water")
    attached = part(inner, "message/rfc822", "Content-Disposition: attachment; filename=water.eml")
    assert texts(multipart("mixed", part("Look."), attached), "Fwd: Water") == ["Look.", TEXT]


def test_a_forwarded_mail_without_text_gives_its_subject():
    assert texts(part(mail(part(""), "Pump 2 stopped"), "message/rfc822"), "Fwd") == ["Pump 2 stopped"]
    assert plain(f"---------- Forwarded message ---------\n{HEADER}", "Look") == ["Water"]


@pytest.mark.parametrize(
    "history",
    [
        "\n\n  On Mon, 11 Jan 2027 at 9:05, Bo<bo@example.org> wrote:   Meet at 14:10.",
        "\n\n>>> Bo <bo@example.org> 1/11/2027 9:05 AM >>>\nMeet at 14:10.",
        " On Mon, Jan 11, 2027 at 9:05 AM Bo <bo@example.org> wrote:\n> Meet at 14:10.",
        "\n\nAm 11.01.2027 schrieb Bo Nyman:\nMeet at 14:10.",
        "\n\n##- Please type your reply above this line -##\nMeet at 14:10.",
    ],
)
def test_history_goes_that_is_unquoted_or_shares_a_line(history):
    assert plain(f"Use gate 4.{history}", "Re: Visit") == ["Use gate 4."]


def test_a_help_desks_own_mail_is_read_below_its_reply_line():
    assert plain("##- Please type your reply above this line -##\n\nUse gate 4.", "Re: Visit") == ["Use gate 4."]


def test_a_dated_sentence_of_the_senders_own_is_no_attribution():
    assert "0 bytes" in " ".join(plain("On 11 Jan 2027 at 17:50 the backup job wrote:\n0 bytes", "Re: Backup"))


def test_a_short_answer_between_long_quotes_stays():
    body = "> Can you make it to Oslo at 14:10? And who will be there to open the door for\nNo, 17:50.\n> the crew"
    assert plain(body, "Re: Visit") == ["No, 17:50."]


def test_answers_tagged_with_the_senders_name_are_taken_from_the_newest_outlook_history():
    block = "From: Bo\nSent: 11 January 2027 9:05\nTo: Dana\nSubject: Visit\n\n"
    body = f"See below.\n\n{block}At 14:10?\n[Dana] No, 17:50.\nWhere? [DR] Gate 4.\n[Bo] Or 5.\n\n{block}[Dana] Oslo."
    assert plain(body, "RE: Visit") == ["See below.", "No, 17:50.", "Gate 4."]


def test_the_history_of_outlook_for_mac_goes_under_a_new_subject():
    block = "From: Bo <bo@example.org>\nDate: Monday, January 11, 2027 at 9:05 AM\nTo: Dana\nSubject: Visit"
    assert plain(f"Use gate 4.\n\n{block}\n\nMeet at 14:10.", "New gate") == ["Use gate 4."]


def test_an_alert_may_list_the_fields_of_a_mail():
    fields = "From: x@example.org\nTo: sam@example.org\nSubject: Invoice\nSent: 11 Jan 2027 17:50"
    assert plain(f"A mail was held.\n\n{fields}\n\nReason: malware")[-1] == "Reason: malware"


@pytest.mark.parametrize("field", ["Kopie (CC): \tann@example.org", "Received: \tfrom mx", "X-Mailer: \tMutt"])
def test_a_forwards_header_block_may_hold_any_field(field):
    block = f"{field}\nSubject: \tVisit\nDate: \t11 Jan 2027 09:05\nFrom: \tBo <bo@example.org>"
    assert plain(f"-------- Forwarded Message --------\n{block}\n\nUse gate 4.", "Fwd: Visit") == ["Use gate 4."]


def test_a_forwarded_mail_loses_its_own_senders_signature():
    block = "From: Bo Nyman <bo@example.org>\nSent: 11 January 2027 9:05\nSubject: Visit"
    assert plain(f"{block}\n\nUse gate 4.\n\nBo Nyman\nSite Manager\n+47 22 00 00 00", "FW: Visit") == ["Use gate 4."]


@pytest.mark.parametrize("heading", [GMAIL, OUTLOOK])
@pytest.mark.parametrize("indent", ["  ", "    ", "\t"])
def test_answers_between_and_below_indented_old_text_stay(heading, indent):
    body = f"{heading}\n\n{indent}Which host?\n\nedge-9\n\n{indent}{OLD}\n{indent}Or 18:00?\n\n{NEW}"
    assert plain(body, "Re: Plan") == ["edge-9", NEW]


def test_an_answer_below_indented_old_text_keeps_what_it_indents_itself():
    body = f"See below.\n\n{GMAIL}\n\n    {OLD}\n\nNo, the log says:\n\n    disk full"
    assert plain(body, "Re: Plan") == ["See below.", "No, the log says:", "disk full"]


def test_an_answer_below_old_text_that_only_a_style_indents_stays():
    assert html(f'<p>{GMAIL_HTML}</p><p style="margin-left:36pt">{OLD}</p><p>{NEW}</p>', "Re: Plan") == [NEW]


@pytest.mark.parametrize("sent", ["January-05-27 4:40 PM", "05-Jan-27 16:40", "05-01-27 16:40", "1/5/27 4:40 PM"])
def test_outlooks_history_goes_under_a_new_subject_although_its_year_has_two_digits(sent):
    assert plain(f"{NEW}\n\nFrom: Kim\nSent: {sent}\nTo: Dana\nSubject: Cutover\n\n{OLD}") == [NEW]


FULL_QUOTE = "> We walked round the whole site this morning with the inspector and found"


@pytest.mark.parametrize(
    "spill",
    [
        "water standing in both of the lift shafts.",
        "water standing in both of the lift shafts, which nobody had told us about\nuntil we asked them.",
    ],
)
def test_long_lines_that_spill_from_a_wrapped_quote_go(spill):
    assert plain(f"{NEW}\n\n{GMAIL}\n{FULL_QUOTE}\n{spill}\n> {OLD}", "Re: Plan") == [NEW]


@pytest.mark.parametrize(
    "answer", ["We pumped it out at noon.", "no, we pumped it out.", "yes but it is dry now.", "pumped it out at noon"]
)
def test_a_longer_answer_below_a_full_quoted_line_stays(answer):
    assert plain(f"{FULL_QUOTE}\n{answer}\n> {OLD}", "Re: Plan") == [answer]


def test_an_answer_right_below_indented_old_text_stays():
    assert plain(f"{GMAIL}\n    {OLD}\n{NEW}", "Re: Plan") == [NEW]


def test_a_new_mail_that_is_only_an_attribution_and_unquoted_text_passes_that_text_on():
    assert plain(f"{GMAIL}\n{TEXT}") == [TEXT]


@pytest.mark.parametrize("between", [" ", "--- "])
def test_an_answer_without_a_stop_stays_where_the_attribution_shares_its_line(between):
    assert plain(f"use gate 4{between}{GMAIL}\n> {OLD}", "Re: Visit") == ["use gate 4"]


def test_a_wrapped_attribution_needs_no_year():
    assert plain(f"{NEW}\n\nOn Mon, Jan 11, Kim Lo\n<kim@example.com>\nwrote:\n> {OLD}", "Re: Plan") == [NEW]


def test_the_end_of_a_link_that_spills_from_a_quote_goes():
    assert plain(f"{NEW}\n\n> See (https://example.org/plan\n?day=4)\n> {OLD}", "Re: Plan") == [NEW]
    assert plain(f"> Which (https://example.org/plan)\nb)\n> {OLD}", "Re: Plan") == ["b)"]


def test_the_footer_of_an_old_mail_that_was_indented_from_the_start_goes():
    history = f"{OUTLOOK}\n    {OLD}\n\n{'_' * 32}\nMute this thread."
    assert plain(f"{NEW}\n\n{history}", "Re: Plan") == [NEW]
    assert plain(f"{history}\n\n{NEW}", "Re: Plan")[-1] == NEW


@pytest.mark.parametrize("ending", ["-- \nWorks", f"{OUTLOOK}\n{OLD}"])
def test_a_comment_below_a_quoted_forward_does_not_go_with_its_signature_or_history(ending):
    forward = quoted(f"Begin forwarded message:\n\n{HEADER}\n{TEXT}\n\n{ending}")
    assert plain(f"{forward}\n{NEW}", "Fwd: Water") == [TEXT, NEW]
