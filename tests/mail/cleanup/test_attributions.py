"""Attributions of an unusual form, and the sender's own lines that look like one."""

import pytest

from tests.support.reading import plain

NEW, OLD = "The crane comes at 06:50.", "Is the hoist broken?"
BO = "Bo Nyman <bo@example.net>"
DATE_FIELD = "Tue, 5 Jan 2027 16:40:00 +0100"


@pytest.mark.parametrize(
    "attribution",
    [
        f"On Jan 5, 2027,\nat 16:40,\n{BO} wrote:",
        "On Tue, Jan 5, Bo Nyman\nwrote:",
        f"On Tue, Jan 5, 2027 at 4:40 PM Bo Nyman\n\n<\nmailto:{BO}\n> wrote:",
        f"{DATE_FIELD}\n{BO} kirjoitti:",
        f"Tarehe {DATE_FIELD},\n{BO} aliandika:",
        "Tue, 5 Jan 2027 16:40 Bo Nyman rašė",
    ],
)
def test_an_attribution_goes_however_it_is_wrapped_or_ends(attribution):
    assert plain(f"{NEW}\n\n{attribution}\n> {OLD}", "Re: Hoist") == [NEW]
    assert plain(f"{attribution}\n> {OLD}\n{NEW}", "Re: Hoist") == [NEW]


def test_a_complete_attribution_without_its_colon_opens_the_history_only_in_a_reply():
    body = f"{NEW}\n\nOn {DATE_FIELD} {BO} wrote\n\n{OLD}"
    assert plain(body, "Re: Hoist") == [NEW]
    assert plain(body, "Ticket 12")[-1] == OLD


@pytest.mark.parametrize("line", [f"{DATE_FIELD} overheated", f"Down since {DATE_FIELD}", f"{DATE_FIELD} hoist moved"])
def test_a_line_that_says_more_than_a_date_is_no_part_of_the_attribution_below_it(line):
    assert plain(f"{line}\n{BO} wrote:\n> {OLD}", "Re: Hoist") == [line]


@pytest.mark.parametrize(
    "line", ["The hoist is stuck again, just as Bo wrote:", "Hoist failed, Bo writes:", "Come at six. Bo wrote:"]
)
def test_a_sentence_that_ends_like_an_attribution_stays(line):
    assert " ".join(plain(f"{line}\n> {OLD}", "Re: Hoist")) == line
