"""Plain text: removes soft line breaks, PGP armour, encoded data and leftover HTML."""

import html
import re
from html.entities import html5

_HTML_OPENING = re.compile(
    r"\s*+<(?:!doctype html|html|head|body|table|div|center|font|meta|style|p|h[1-3])[\s>]", re.I
)
_HTML_TAG = re.compile(r"</(?:p|td|tr|div|font|li|html)>", re.I)
_BREAK_TAG = re.compile(r"(?:<br ?/?>|</(?:p|div|tr|li|h[1-6])>)\r?\n?", re.I)
_STRAY_TAG = re.compile(
    r"</?(?:a|b|i|u|p|em|strong|font|span|div|center|img|hr|h[1-6]|ul|ol|li|pre|code|table|tr|td|html|head|meta|body)"
    r"(?:\s++[\w-]++=[^<>]{0,2000}+)?/?>",
    re.I,
)
_ENCRYPTED = re.compile(r"^-----BEGIN PGP MESSAGE-----", re.M)
_SIGNED_OPENING = re.compile(r"^-----BEGIN PGP SIGNED MESSAGE-----[ \t]*\n(?>(?:[A-Za-z]+: .*\n)*)", re.M)
_DASH_ESCAPE = re.compile(r"^- (?=-|From )", re.M)  # RFC 9580, section 7.2
_ARMOUR = re.compile(r"^-----BEGIN [A-Z0-9 ]{3,40}-----[ \t]*$(?s:.*?)(?:^-----END [A-Z0-9 ]{3,40}-----|\Z)", re.M)
_ENCODED_LINES = re.compile(
    r"\n(?:(?>(?:(?=[A-Z0-9+/]{0,75}[a-z])(?=[a-z0-9+]{0,75}[A-Z])[A-Za-z0-9+/]{60,}+ ?\n){2,})"
    r"(?:[A-Za-z0-9+/]++={0,2}$)?"
    r"|begin [0-7]{3} .*\n(?>(?:[!-`][ -`]*+\n)+)(?:end$)?)",
    re.M,
)
_MIME_LINES = re.compile(
    r"\n(?:--\S{8,100}\n)?"
    r"(?>(?:Content-(?:Type|Transfer-Encoding|Disposition): [\w/.+-]++(?:;.*)? ?(?>(?:\n[ \t]+\w+=.*)*)\n)+)",
    re.I,
)
_ENTITY = re.compile(r"&([A-Za-z]{2,8};|(#)x?[0-9A-Fa-f]{2,6};)")
# Outlook and Gmail write a link's hidden target, and each picture, into the plain part.
# Polymail gives an address lines of its own, in the middle of an attribution.
_PLACEHOLDER = re.compile(
    r"\[(?:cid|image):[^\[\]\n]{0,200}\]|<(?:mailto|tel):[^<>\s]{0,200}>|<(?<=[^\s(:]<)https?://[^<>\s]*+>"
    r"|<image\d+\.\w{3,4}>|\n\n?<\nmailto:.{1,200}\n>"
)
_MARKDOWN_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\(https?://[^\s()]*+\)")
_LINK_FOOTNOTE = re.compile(r"^ *\[(\d\d?)\]:? https?://\S++ *$", re.M)
_FOOTNOTE_MARK = re.compile(r" ?\[(\d\d?)\](?!:)")
_BRACKETED_LINK = re.compile(r"<(https?://[^<>\s]*+)>")


def is_html(text: str) -> bool:
    """Whether the text is HTML, which scripts send without saying so."""
    return bool(_HTML_OPENING.match(text)) or len(_HTML_TAG.findall(text, 0, 5_000)) >= 4


def is_encrypted(text: str) -> bool:
    return bool(_ENCRYPTED.search(text))


def unflowed(text: str, delete_space: bool) -> str:
    """Joins the soft line breaks of format=flowed (RFC 3676, section 4)."""
    pieces: list[str] = []
    open_depth = None
    for line in text.replace("\r\n", "\n").split("\n"):
        depth = len(line) - len(line.lstrip(">"))
        content = line[depth:].removeprefix(" ")
        is_signature = content == "-- "
        if depth != open_depth or is_signature or not content:
            pieces.append("\n" + ">" * depth + " " * bool(depth))
        flows = content.endswith(" ") and not is_signature and not content.isspace()
        pieces.append(content[:-1] if flows and delete_space else content)
        open_depth = depth if flows else None
    return "".join(pieces)


def without_encodings(text: str) -> str:
    if "-----BEGIN " in text:
        text, signed = _SIGNED_OPENING.subn("", text)
        text = _ARMOUR.sub("", text)
        if signed:
            text = _DASH_ESCAPE.sub("", text)
    return _ENCODED_LINES.sub("\n", _MIME_LINES.sub("\n", f"\n{text}\n"))


def without_link_targets(text: str) -> str:
    """The text without the link targets and picture names that a conversion from HTML wrote into it."""
    if "<" not in text and "[" not in text:
        return text
    if numbers := set(_LINK_FOOTNOTE.findall(text)):
        text = _FOOTNOTE_MARK.sub(lambda mark: "" if mark[1] in numbers else mark[0], _LINK_FOOTNOTE.sub("", text))
    return _BRACKETED_LINK.sub(r"\1", _MARKDOWN_LINK.sub(r"\1", _PLACEHOLDER.sub("", text)))


def without_markup(text: str) -> str:
    """The text without the tags and entities that a careless conversion from HTML left in it."""
    if "<" in text:
        lines = text.splitlines(keepends=True)  # a break inside a quoted line would free its second half
        text = _STRAY_TAG.sub("", "".join(line if line[0] == ">" else _BREAK_TAG.sub("\n", line) for line in lines))
    return _ENTITY.sub(lambda found: html.unescape(found[0]) if found[1] in html5 or found[2] else found[0], text)
