"""Train all that we ship, from speech and faces. Stopped at any point, it goes on from where it was."""

from __future__ import annotations

import argparse
import shutil
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import torch
from numpy import load, ndarray

from lipsync_addon.speech import network, phone_head

from ..acting import __main__ as acting
from . import (
    corpus,
    debian_corpora,
    encoded,
    instruments,
    revoicing,
    small_batches,
    synthetic_corpora,
    teacher,
    timeline,
)
from .examples import Examples
from .fit import Lesson, fit
from .labelling import label
from .model import Model, PhoneHead, SmallNetwork

EXAMPLE_HOURS = 36  # that the encoder hears
HEAD_BATCH_FRAMES, SMALL_BATCH_FRAMES = 6400, 9600


class Round(NamedTuple):
    name: str  # of its weights and its checkpoint
    steps: int
    rates: tuple[float, float]  # the learning rate at its start and its end, as shares of the peak


# Each round goes on from the one before. The small network learns from labels, and then from the head.
FIRST, SECOND, UNTAUGHT, TAUGHT, SMALL = SMALL_ROUNDS = (
    Round("first-small", 900, (1, 0.05)),
    Round("second-small", 2000, (1, 0.03)),
    Round("untaught-small", 11_500, (1, 0)),
    Round("taught-small", 2500, (0.25, 0)),
    Round(network.MODEL.stem, 4000, (0.3, 0)),
)
FIRST_HEAD, HEAD = Round("first-head", 1500, (1, 0.15)), Round(phone_head.MODEL.stem, 4000, (0.7, 0))


class Recipe:
    """Each of `stages` leaves its result in `work`, where later ones read it.

    A small network to `start` from takes the place of the three rounds that learn from labels alone.
    """

    def __init__(self, data: Path, work: Path, start: Path | None, effort: float) -> None:
        self.data, self.work, self.start, self.effort = data, work, start, effort
        self.encoded = work / "encoded"
        self.stages = (
            self.make_corpora,
            self.train_first_labeller,
            self.revoice,
            self.train_second_labeller,
            self.train_small_network,
            self.encode_examples,
            self.encode_clean_clips,
            self.train_first_head,
            self.label_with_head,
            self.train_head,
            self.ask_head,
            self.teach_small_network,
        )

    def run(self) -> None:
        (self.work / "done").mkdir(parents=True, exist_ok=True)
        for stage in self.stages:
            if not (mark := self.work / "done" / stage.__name__).exists():
                began = time.process_time()
                torch.manual_seed(0)
                stage()
                mark.touch()
                print(f"{stage.__name__}: {(time.process_time() - began) / 60:.1f} min of processor time")

    def make_corpora(self) -> None:
        share = debian_corpora.unpack(self.work / "debian")
        self._write("asterisk", lambda: debian_corpora.telephone_prompts(share))
        self._write("music", lambda: debian_corpora.music(share))
        self._write("instruments", instruments.instruments)
        self._write("outbursts", synthetic_corpora.outbursts)
        self._write("plain-vowels", synthetic_corpora.plain_vowels)
        self._write("drones", synthetic_corpora.drones)
        if (self.data / "tofugu").is_dir():
            self._write("open-jtalk", lambda: synthetic_corpora.japanese(self.data / "tofugu"))

    def train_first_labeller(self) -> None:
        """It learns from the clips that came with phones, and aligns the texts of the others."""
        self._label_with(self.start or self._fit_small(FIRST, None))

    def revoice(self) -> None:
        self._write("held", lambda: revoicing.held_vowels(self._clips()))
        self._write("revoiced", lambda: revoicing.revoiced(self._clips()))

    def train_second_labeller(self) -> None:
        if not self.start:
            self._label_with(self._fit_small(SECOND, self._weights(FIRST)))

    def train_small_network(self) -> None:
        if not self.start:
            self._fit_small(UNTAUGHT, self._weights(SECOND))

    def encode_examples(self) -> None:
        encoded.write_examples(self._clips(), EXAMPLE_HOURS * self.effort, self.encoded)

    def encode_clean_clips(self) -> None:
        encoded.write_clean(self._clips(), self.encoded)

    def train_first_head(self) -> None:
        self._fit_head(FIRST_HEAD, None)

    def label_with_head(self) -> None:
        clips = self._clips()
        label(clips, teacher.best(self._weights(FIRST_HEAD), clips, self.encoded), self.data, self.work)

    def train_head(self) -> None:
        self._fit_head(HEAD, FIRST_HEAD)

    def ask_head(self) -> None:
        clips = self._clips()
        best = teacher.best(self._weights(HEAD), clips, self.encoded)
        teacher.write_answers(clips, best, self.work / "answers.npy")

    def teach_small_network(self) -> None:
        answers = load(self.work / "answers.npy")
        taught = self._fit_small(TAUGHT, self.start or self._weights(UNTAUGHT), answers)
        self._fit_small(SMALL, taught, answers)

    def _fit_small(self, this: Round, start: Path | None, answers: ndarray | None = None) -> Path:
        """With no `start`, it begins from random weights. Returns the path of its own."""
        clips, student = self._clips(), SmallNetwork()
        examples = Examples(clips, seed=1 + SMALL_ROUNDS.index(this), unlabelled_too=answers is not None)
        if start:
            student.adopt(start, small_batches.batch(examples, 5 * SMALL_BATCH_FRAMES)[0])
        lesson = Lesson(
            lambda: small_batches.batch(examples, SMALL_BATCH_FRAMES), timeline.labels(clips), answers
        )
        return self._fit(student, lesson, this)

    def _fit_head(self, this: Round, before: Round | None) -> None:
        clips, head = self._clips(), PhoneHead(*encoded.statistics(self.encoded))
        if before:
            head.load_state_dict(torch.load(self._weights(before).with_suffix(".pt"))[0])
        pieces = encoded.Encoded(self.encoded, clips, seed=this.steps)
        self._fit(head, Lesson(lambda: pieces.batch(HEAD_BATCH_FRAMES), timeline.labels(clips)), this)

    def _fit(self, model: Model, lesson: Lesson, this: Round) -> Path:
        fit(model, lesson, max(1, round(this.steps * self.effort)), this.rates, self._weights(this))
        return self._weights(this)

    def _label_with(self, small_network: Path) -> None:
        label(self._clips(), teacher.fast(small_network), self.data, self.work)

    def _weights(self, of: Round) -> Path:
        return self.work / f"{of.name}.npy"

    def _clips(self) -> list[corpus.Clip]:
        return corpus.load(self.data, self.work)

    def _write(self, name: str, clips: Callable[[], Iterable[corpus.Clip]]) -> None:
        if not (self.work / "corpora" / name / "index.tsv").exists():
            corpus.write_corpus(self.work / "corpora" / name, clips())


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.training", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of corpora, laid out as docs/training.md says")
    parser.add_argument("--faces", type=Path, help="a folder of measured faces, to train the acting too")
    parser.add_argument("--work", type=Path, default=Path("out/training"), help="for corpora and checkpoints")
    parser.add_argument(
        "--output", type=Path, default=network.MODEL.parent, help="a folder; default: the package's"
    )
    parser.add_argument("--effort", type=float, default=1, help="scales the examples and the steps")
    parser.add_argument("--start", type=Path, help="a small network to go on from; default: random weights")
    args = parser.parse_args()
    if not any(args.data.glob("*/phones.tsv")):
        parser.error(f"{args.data} holds no corpus with a phones.tsv")
    if args.faces and args.output != network.MODEL.parent:
        parser.error("--faces trains on what the package hears, so it takes no --output")
    Recipe(args.data, args.work, args.start, args.effort).run()
    args.output.mkdir(parents=True, exist_ok=True)
    for name in (phone_head.MODEL.name, network.MODEL.name):
        print("wrote", shutil.copyfile(args.work / name, args.output / name))
    if args.faces:
        network.shipped.cache_clear()
        acting.train(args.data, args.faces, args.work)


if __name__ == "__main__":
    main()
