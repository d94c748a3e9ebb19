"""What a long command shows on a terminal, and what it leaves in a file."""

import json
import os
import subprocess
from contextlib import suppress

from tests.support.daemon import COMMAND
from tests.support.topics import bee_texts, raw_mail


def on_a_terminal(folder, *arguments):
    """The text on the screen, and the output, which goes to a file."""
    screen, far_end = os.openpty()
    shown, environment = b"", os.environ | {"TERM": "xterm"}
    with (
        (folder / "output").open("w") as output,
        subprocess.Popen([COMMAND, *arguments], cwd=folder, stdout=output, stderr=far_end, env=environment),
    ):
        os.close(far_end)
        with suppress(OSError):  # a terminal ends with EIO
            while part := os.read(screen, 2**16):
                shown += part
    os.close(screen)
    return shown.decode(), (folder / "output").read_text()


def test_the_stages_are_on_the_screen_and_only_the_result_is_in_the_output(tmp_path):
    (tmp_path / "marks").write_text("\n".join(json.dumps({"text": t, "relevant": r}) for t, r in bee_texts()))
    shown, output = on_a_terminal(tmp_path, "evaluate", "--marks", "marks", "--json")
    assert "Cross-validating" in shown
    assert " of 10" in shown
    assert json.loads(output)["folds"] == 10


def test_a_preview_into_a_file_counts_its_mails_on_the_screen(tmp_path):
    (tmp_path / "mail").write_bytes(raw_mail("Garden", "The roses look well."))
    shown, output = on_a_terminal(tmp_path, "preview", "--json", "mail")
    assert "Previewing" in shown
    assert json.loads(output)["subject"] == "Garden"


def test_a_mistake_is_the_last_thing_on_the_screen_and_the_cursor_is_back(tmp_path):
    shown, _ = on_a_terminal(tmp_path, "evaluate", "--marks", "missing")
    assert shown.rstrip().endswith("Check the path and its permissions.")
    assert shown.count("\x1b[?25l") == shown.count("\x1b[?25h") > 0


def test_a_preview_of_an_empty_folder_says_so(tmp_path):
    (tmp_path / "empty").mkdir()
    shown, output = on_a_terminal(tmp_path, "preview", "empty")
    assert ("There is no mail in empty." in shown, output) == (True, "")
