"""Train all that we ship, from speech and faces. Stopped at any point, it goes on from where it was."""

from __future__ import annotations

import argparse
import shutil
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import torch
from numpy import load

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
from .model import PhoneHead, SmallNetwork

EXAMPLE_HOURS = 36  # that the encoder hears
FIRST_HEAD_STEPS, HEAD_STEPS, SMALL_STEPS = 1500, 4000, 4000
HEAD_BATCH_ROWS, SMALL_BATCH_ROWS = 6400, 9600


class Recipe:
    """Each of `stages` leaves its result in `work`, where later ones read it."""

    def __init__(self, data: Path, work: Path, start: Path, effort: float) -> None:
        self.data, self.work, self.start, self.effort = data, work, start, effort
        self.encoded = work / "encoded"
        self.stages = (
            self.make_corpora,
            self.label_with_start,
            self.revoice,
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

    def label_with_start(self) -> None:
        label(self._clips(), teacher.fast(self.start), self.data, self.work)

    def revoice(self) -> None:
        self._write("held", lambda: revoicing.held_vowels(self._clips()))
        self._write("revoiced", lambda: revoicing.revoiced(self._clips()))

    def encode_examples(self) -> None:
        encoded.write_examples(self._clips(), EXAMPLE_HOURS * self.effort, self.encoded)

    def encode_clean_clips(self) -> None:
        encoded.write_clean(self._clips(), self.encoded)

    def train_first_head(self) -> None:
        self._fit_head("first-head", None, FIRST_HEAD_STEPS, (1, 0.15))

    def label_with_head(self) -> None:
        clips = self._clips()
        label(clips, teacher.best(self.work / "first-head.npy", clips, self.encoded), self.data, self.work)

    def train_head(self) -> None:
        self._fit_head(phone_head.MODEL.stem, "first-head", HEAD_STEPS, (0.7, 0))

    def ask_head(self) -> None:
        clips = self._clips()
        best = teacher.best(self.work / phone_head.MODEL.name, clips, self.encoded)
        teacher.write_answers(clips, best, self.work / "answers.npy")

    def teach_small_network(self) -> None:
        clips, student = self._clips(), SmallNetwork()
        examples = Examples(clips, seed=4, unlabelled_too=True)
        student.adopt(self.start, small_batches.batch(examples, 5 * SMALL_BATCH_ROWS)[0])
        lesson = Lesson(
            lambda: small_batches.batch(examples, SMALL_BATCH_ROWS),
            timeline.labels(clips),
            load(self.work / "answers.npy"),
        )
        fit(student, lesson, self._scaled(SMALL_STEPS), (0.2, 0), self.work / network.MODEL.name)

    def _fit_head(self, name: str, start: str | None, steps: int, rates: tuple[float, float]) -> None:
        clips, head = self._clips(), PhoneHead(*encoded.statistics(self.encoded))
        if start:
            head.load_state_dict(torch.load(self.work / f"{start}.pt")[0])
        pieces = encoded.Encoded(self.encoded, clips, seed=steps)
        lesson = Lesson(lambda: pieces.batch(HEAD_BATCH_ROWS), timeline.labels(clips))
        fit(head, lesson, self._scaled(steps), rates, self.work / f"{name}.npy")

    def _clips(self) -> list[corpus.Clip]:
        return corpus.load(self.data, self.work)

    def _scaled(self, steps: int) -> int:
        return max(1, round(steps * self.effort))

    def _write(self, name: str, clips: Callable[[], Iterable[corpus.Clip]]) -> None:
        if not (self.work / "corpora" / name / "index.tsv").exists():
            corpus.write_corpus(self.work / "corpora" / name, clips())


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.training", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of corpora, laid out as docs/model.md says")
    parser.add_argument("--faces", type=Path, help="a folder of measured faces, to train the acting too")
    parser.add_argument("--work", type=Path, default=Path("out/training"), help="for corpora and checkpoints")
    parser.add_argument(
        "--output", type=Path, default=network.MODEL.parent, help="a folder; default: the package's"
    )
    parser.add_argument("--effort", type=float, default=1, help="scales the examples and the steps")
    parser.add_argument("--start", type=Path, default=network.MODEL, help="the small network to go on from")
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
