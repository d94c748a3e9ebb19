"""This command trains the encoder, and writes the files that ship.

python -m training.encoder EVALUATION_FOLDER WORK_FOLDER

The first stage learns the topics without the development mail, and writes down its answers to that mail. The second
goes on with all mail, the teacher's answers and the words of the SMS. The third and fourth learn whole SMS
through the decoder. A stage whose result is in the work folder isn't done again.
"""

import argparse
import json
import shutil
from collections.abc import Sequence
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download

from mailpager.encoder.runtime import FOLDER, Encoder
from mailpager.encoder.tokens import Tokenizer, plain
from mailpager.mail.reader import read
from mailpager.topics.lists.meanings import meaning_by
from training import corpus
from training.encoder import vocabulary
from training.encoder.export import export
from training.encoder.made_up import made_up
from training.encoder.meanings import Meanings
from training.encoder.network import BASE, Network, Share, Task, fine_tune
from training.encoder.teacher import Taught, teachers_answers
from training.encoder.words import Words
from training.examples import Example, examples_of
from training.sms import ratings
from training.sms.decoding import Decoding, fit, samples_of
from training.sms.examples import sms_examples
from training.sms.network import Network as Decoder

# Each is a number of epochs and a learning rate.
FIRST_STAGE, SECOND_STAGE, THIRD_STAGE, FOURTH_STAGE = (3, 1.2e-4), (2, 1e-4), (2, 1.2e-4), (1, 8e-5)
NEW_DECODER = (4, 2e-3)
TOPICS_SHARE, FROZEN_LAYERS = 0.4, 4  # from the third stage on, where the topics need only be kept


def write_trial(encoder: Encoder, examples: Sequence[Example]) -> None:
    with corpus.TRIAL.open("w", encoding="utf-8") as file:
        for example in examples:
            if not example.varied and (meaning := meaning_by(encoder, example.mail)):
                odds = {name: round(reading.mail, 1) for name, reading in meaning.readings.items()}
                print(json.dumps({"source": example.labelled.source, "id": example.labelled.id, **odds}), file=file)


def first_stage(mails: Sequence[corpus.Labelled], work: Path) -> None:
    learned = [mail for mail in mails if not (mail.held_out or mail.for_development)]
    whole = Path(hf_hub_download(BASE, "sentencepiece.bpe.model"))
    pieces, rows = vocabulary.cut(whole, (plain(mail.text) for mail in learned))
    tasks = [Meanings(examples_of([*learned, *made_up()]), Tokenizer.of(pieces))]
    network = Network(BASE, tasks, rows)
    fine_tune(network, tasks, *FIRST_STAGE)
    torch.save({"pieces": pieces, "rows": rows, "weights": network.state_dict()}, work / "first.pt")
    export(network, pieces, work / "first")
    write_trial(Encoder(work / "first"), examples_of([mail for mail in mails if mail.for_development]))


def second_stage(mails: Sequence[corpus.Labelled], evaluation: Path, work: Path) -> None:
    first = torch.load(work / "first.pt")
    tokenizer = Tokenizer.of(first["pieces"])
    tasks = [
        *topic_tasks(mails, evaluation, work, tokenizer),
        Words(sms_examples(evaluation, ratings.FIRST_ROUND.__eq__), tokenizer),
    ]
    network = Network(BASE, tasks, first["rows"])
    network.load_state_dict(network.state_dict() | first["weights"])
    fine_tune(network, tasks, *SECOND_STAGE)
    torch.save(network.state_dict(), work / "second.pt")
    export(network, first["pieces"], work / "second")


def decoder_stage(mails: Sequence[corpus.Labelled], evaluation: Path, work: Path, *, with_ratings: bool) -> None:
    """The third stage learns the best SMS, and the fourth the rated ones."""
    before, name, settings = ("third", "fourth", FOURTH_STAGE) if with_ratings else ("second", "third", THIRD_STAGE)
    first, saved, encoder = torch.load(work / "first.pt"), torch.load(work / f"{before}.pt"), Encoder(work / before)
    examples = sms_examples(evaluation, lambda _: with_ratings)
    samples = samples_of((mail for mail in examples if mail.rated or not with_ratings), encoder)
    decoder = Decoder(samples[0][1])
    if with_ratings:
        decoder.load_state_dict(torch.load(work / "third-decoder.pt"))
    else:
        fit(decoder, [sample for _, sample in samples], *NEW_DECODER)
    tasks: list[Task] = [Share(task, TOPICS_SHARE) for task in topic_tasks(mails, evaluation, work, encoder.tokenizer)]
    tasks.append(Decoding(samples, decoder, encoder.tokenizer))
    network = Network(BASE, tasks, first["rows"])
    network.load_state_dict(saved)
    network.body.encoder.layer[:FROZEN_LAYERS].requires_grad_(False)
    fine_tune(network, tasks, *settings, further=list(decoder.parameters()))
    torch.save(decoder.state_dict(), work / f"{name}-decoder.pt")
    torch.save(network.state_dict(), work / f"{name}.pt")
    export(network, first["pieces"], work / name)


def topic_tasks(mails: Sequence[corpus.Labelled], evaluation: Path, work: Path, tokenizer: Tokenizer) -> list[Task]:
    unlabelled = [read(raw, ["en"]) for raw in corpus.unlabelled(evaluation, held_out=False)]
    if not (answers := work / "teacher.pt").exists():
        learned = [mail for mail in mails if not (mail.held_out or mail.for_development)]
        torch.save(teachers_answers(examples_of(learned), unlabelled), answers)
    return [
        Meanings(examples_of([*(mail for mail in mails if not mail.held_out), *made_up()]), tokenizer),
        Taught(unlabelled, torch.load(answers), tokenizer),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("evaluation", type=Path, help="the folder with the evaluation sets")
    parser.add_argument("work", type=Path, help="a folder for the teacher's answers and the networks in full precision")
    options = parser.parse_args()
    options.work.mkdir(exist_ok=True)
    torch.manual_seed(0)
    mails = corpus.for_encoder(options.evaluation)
    if not (options.work / "first.pt").exists():
        first_stage(mails, options.work)
    if not (options.work / "second.pt").exists():
        second_stage(mails, options.evaluation, options.work)
    for name, with_ratings in (("third", False), ("fourth", True)):
        if not (options.work / f"{name}.pt").exists():
            decoder_stage(mails, options.evaluation, options.work, with_ratings=with_ratings)
    shutil.copytree(options.work / "fourth", FOLDER, dirs_exist_ok=True)


if __name__ == "__main__":
    main()
