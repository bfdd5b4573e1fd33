"""Print the figures on words of docs/accuracy.md: which texts are used, and how well they are timed."""

from __future__ import annotations

import argparse
import os
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

import numpy as np

import lipsync_addon

from . import word_sets
from .word_sets import Line

CLOSE_S = 0.05
# We have no recorded Korean.
KOREAN = [
    *("문을 열어 주세요.", "밥 먹었어요?", "지금 어디에 가고 있습니까?", "내일 아침에 다시 만나요."),
    *("정말 고맙습니다.", "바다에 배가 많이 보여요.", "조심해, 뒤에 누가 있어!", "물 한 잔만 부탁합니다."),
    *("이 마을은 너무 조용하네요.", "엄마가 부엌에서 빵을 만들어요.", "빨리 도망쳐!", "열쇠를 잃어버렸어요."),
]


def use_of(title: str, lines: Sequence[Line]) -> None:
    """Each line is analysed with its own text and with another line's, and with no language given."""
    right = sum(bool(lipsync_addon.analyze(sound, text).words) for sound, text in lines)
    wrong = sum(bool(lipsync_addon.analyze(line.sound, another_text(line, lines)).words) for line in lines)
    print(f"{title:28} of {len(lines):3} lines: {right:3} right texts used, {wrong:3} wrong ones", flush=True)


def another_text(line: Line, lines: Sequence[Line]) -> str:
    """That of the next line which shares less than half of its words."""

    def words(text: str) -> set[str]:
        return set(re.findall(r"\w+", text.lower()))

    own, index = words(line.text), lines.index(line)
    others = (text for _, text in [*lines[index + 1 :], *lines[:index]])
    return next(text for text in others if 2 * len(own & words(text)) < min(len(own), len(words(text))))


def starts(shared: Path, work: Path, most: int) -> None:
    errors, total = [], 0
    for line in word_sets.shuffled(word_sets.scoring_set(shared, "en"))[:most]:
        found = lipsync_addon.analyze(line.sound, line.text).words
        labelled = word_sets.labelled_words(line)
        total += len(labelled)
        for word in filter(None, labelled):  # one that was not placed counts as a miss
            errors.append(
                min((abs(each.start - word.start) for each in found if each.text == word.text), default=9)
            )
    close = np.mean(np.round(errors, 4) <= CLOSE_S)
    print(
        f"word starts: {close:.3f} within 50 ms, median {np.median(errors):.3f} s;",
        f"{len(errors)} of {total} words",
    )


def short(shared: Path, work: Path, most: int) -> None:
    read = word_sets.shuffled(word_sets.scoring_set(shared, "en"))[:most]
    for count in (1, 2, 3):
        use_of(f"{count} cut from read English", list(word_sets.cut_out(read, count, work / "cut")))
    use_of("1 to 3, English prompts", word_sets.shuffled(word_sets.prompts(debian(work), "en", 1, 3))[:most])


def languages(shared: Path, work: Path, most: int) -> None:
    for title, lines in word_sets.by_language(shared, debian(work)).items():
        use_of(title, lines[:most])
    use_of("Korean, synthetic", list(word_sets.synthetic(KOREAN, "ko", work / "synthetic")))


def debian(work: Path) -> Path:
    """The usr/share of packages with speech, which are downloaded but not installed."""
    if not (root := work / "debian/root").exists():
        root.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "download", *word_sets.PACKAGES], cwd=root.parent, check=True)
        for package in root.parent.glob("*.deb"):
            subprocess.run(["dpkg", "-x", package, root], check=True)
    return root / "usr/share"


def main() -> None:
    parts = {part.__name__: part for part in (starts, short, languages)}
    parser = argparse.ArgumentParser(prog="python -m scripts.word_figures", description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder with speech/")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--quality", nargs="+", choices=("best", "fast"), default=["best", "fast"])
    parser.add_argument("--lines", type=int, default=40, help="at most so many of each set")
    parser.add_argument("--work", type=Path, default=Path("out/word-figures"))
    args = parser.parse_args()
    for quality in args.quality:
        print(f"== {quality}", flush=True)
        os.environ["LIPSYNC_QUALITY"] = quality
        for name in args.only:
            parts[name](args.shared, args.work, args.lines)


if __name__ == "__main__":
    main()
