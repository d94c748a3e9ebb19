"""What holds for every folder under `languages/`, and for a set-up that lacks a parser."""

import tomllib
from string import Formatter

import pytest
from typer.testing import CliRunner

from mailpager.cli.app import app
from mailpager.compose import spacy_models
from mailpager.compose.composer import compose, warm_up
from mailpager.compose.grammar import parser
from mailpager.compose.style import Style
from mailpager.text import gsm
from mailpager.text.languages import FOLDER, shipped_languages, vocabulary
from tests.support.topics import mail, verdict

FILES = [path.stem for path in (FOLDER / "en").glob("*.toml")]
GERMAN = (
    "Wie wir letzte Woche am Telefon besprochen hatten, wollten wir uns eigentlich am Montag im großen Saal der alten "
    "Feuerwache treffen, aber die Sitzung am Montag findet leider nicht statt, weil die Heizung dort erneuert wird."
)


@pytest.mark.parametrize("language", shipped_languages())
def test_a_language_has_every_file_and_no_key_that_the_english_one_lacks(language):
    for name in FILES:
        own = tomllib.loads((FOLDER / language / f"{name}.toml").read_text(encoding="utf-8"))
        assert own.keys() <= vocabulary("en", name).keys()


@pytest.mark.parametrize("language", shipped_languages())
def test_every_notice_has_the_placeholders_of_the_english_one_and_fits_one_sms(language):
    def placeholders(text):
        return {name for _, name, _, _ in Formatter().parse(text) if name}

    for name, english in vocabulary("en", "notices").items():
        own = vocabulary(language, "notices")[name]
        assert own
        assert placeholders(own) == placeholders(english)
        assert gsm.is_gsm(own)
        assert gsm.parts(own) == 1


@pytest.fixture
def no_parser(monkeypatch):
    monkeypatch.setattr(spacy_models, "find", lambda _: None)
    monkeypatch.setattr(parser, "load", lambda language: pytest.fail(f"the parser for {language} was loaded"))


@pytest.mark.usefixtures("no_parser")
@pytest.mark.parametrize("style", [Style(), Style(method="paper", max_level=6)])
def test_mail_in_a_language_that_is_not_configured_is_composed_in_it_without_its_parser(style):
    warm_up(["fr"])
    german = mail("Sitzung", GERMAN, languages=["fr"])
    sms = compose(german, verdict(german), style).text
    assert gsm.parts(sms) == 1
    assert " Mo" in sms
    assert style.method == "paper" or "nicht statt" in sms


@pytest.mark.usefixtures("no_parser")
def test_a_language_without_a_parser_needs_nothing_installed():
    spacy_models.require(["fr", "es", "it", "nl"])
    result = CliRunner().invoke(app, ["models", "install", "FR"])
    assert (result.exit_code, result.output) == (0, "fr: needs no parser\n")
