"""This command finishes the decoder on the encoder that ships, and writes `compose/search/decoder.npz`.

python -m training.sms EVALUATION_FOLDER WORK_FOLDER
"""

import argparse
from pathlib import Path

import numpy as np
import torch

from mailpager.compose.search.decoder import WEIGHTS
from mailpager.encoder.runtime import FOLDER, Encoder
from training.sms.decoding import fit, samples_of
from training.sms.examples import sms_examples
from training.sms.network import Network

EPOCHS, LEARNING_RATE = 2, 7e-4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("evaluation", type=Path, help="the folder with the evaluation sets")
    parser.add_argument("work", type=Path, help="the work folder of `training.encoder`")
    options = parser.parse_args()
    samples = [sample for _, sample in samples_of(sms_examples(options.evaluation, bool), Encoder(FOLDER))]
    torch.manual_seed(0)
    network = Network(samples[0])
    network.load_state_dict(torch.load(options.work / "fourth-decoder.pt"))
    fit(network, samples, EPOCHS, LEARNING_RATE)
    np.savez(WEIGHTS, **network.tables())


if __name__ == "__main__":
    main()
