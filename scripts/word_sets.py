"""Lines with their texts, in voices that the models have not heard, for measuring transcripts."""

from __future__ import annotations

import csv
import gzip
import random
import re
import subprocess
import zlib
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from lipsync_addon.analysis import Word
from lipsync_addon.dialog import phonetics
from lipsync_addon.speech.transcript import english

from .training.corpus import Clip

PROMPT_LANGUAGES = ("en", "es", "fr", "it", "ru")
PACKAGES = ["tuxpaint-stamps-default", "fillets-ng-data", "fillets-ng-data-nl"]
PACKAGES += [f"asterisk-core-sounds-{code}{part}" for code in PROMPT_LANGUAGES for part in ("", "-wav")]
TRAINED_PROMPTS = 170  # training takes at most so many, from the top of each list
MARGIN_S = 0.2  # of silence around words that are cut out


class Line(NamedTuple):
    sound: Path
    text: str


def by_language(shared: Path, share: Path) -> dict[str, list[Line]]:
    """`share` is the usr/share of `PACKAGES`. Each list is shuffled, and the same on each run."""
    sets = {
        "English, read": scoring_set(shared, "en"),
        "English, in a noisy room": scoring_set(shared, "en-noisy"),
        "Spanish, prompts": prompts(share, "es", 4, 30),
        "Spanish, short": stamps(share, "es"),
        "French, prompts": prompts(share, "fr", 4, 30),
        "French, short": stamps(share, "fr"),
        "German": common_voice(shared, "de"),
        "Italian, prompts": prompts(share, "it", 4, 30),
        "Portuguese": common_voice(shared, "pt"),
        "Russian, prompts": prompts(share, "ru", 4, 30),
        "Russian, short": stamps(share, "ru"),
        "Polish": common_voice(shared, "pl"),
        "Turkish": common_voice(shared, "tr"),
        "Dutch, acted": game_dialogue(share, "nl"),
        "Mandarin": common_voice(shared, "zh-CN", "zh-TW"),
        "Japanese, with kanji": scoring_set(shared, "ja"),
    }
    return {name: shuffled(lines) for name, lines in sets.items()}


def shuffled(lines: Iterator[Line]) -> list[Line]:
    return sorted(lines, key=lambda line: zlib.crc32(line.sound.name.encode()))


def scoring_set(shared: Path, name: str) -> Iterator[Line]:
    for path in sorted((shared / "speech/eval" / name).glob("*.flac")):
        yield Line(path, path.with_suffix(".txt").read_text(encoding="utf-8"))


def common_voice(shared: Path, *languages: str) -> Iterator[Line]:
    folder = shared / "speech/train/common-voice"
    with (folder / "index.tsv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            clip = Clip(folder.name, row["file"], row["speaker"], row["language"], "", np.zeros(0), [])
            if clip.language in languages and clip.held_out:
                yield Line(folder / clip.file, row["text"])


def prompts(share: Path, language: str, fewest: int, most: int) -> Iterator[Line]:
    """Asterisk's telephone prompts of so many words. The models know these voices, but not these lines."""
    listing = share / f"doc/asterisk-core-sounds-{language}/core-sounds-{language}.txt.gz"
    (folder,) = share.glob(f"asterisk/sounds/{language}_*")
    listed = re.findall(r"(?m)^([\w/-]+): ([^\[(<\d*#\n]+)$", gzip.decompress(listing.read_bytes()).decode())
    trained = [name for name, text in listed if 25 <= len(text) <= 200][:TRAINED_PROMPTS]
    for name, text in listed:
        is_speech = not name.startswith(("letters/", "silence/"))
        if is_speech and name not in trained and fewest <= len(text.split()) <= most:
            yield from (Line(path, text) for path in folder.glob(f"{name}.wav"))


def stamps(share: Path, language: str) -> Iterator[Line]:
    """The spoken names of Tux Paint's pictures, mostly of one to three words."""
    for path in sorted(share.glob(f"tuxpaint/stamps/**/*_desc_{language}.ogg")):
        names = path.with_name(path.name.replace(f"_desc_{language}.ogg", ".txt"))
        if names.exists() and "alphabets" not in path.parts:
            texts = re.findall(rf"(?m)^{language}\.utf8=(.+)", names.read_text(encoding="utf-8"))
            yield from (Line(path, text) for text in texts)


def game_dialogue(share: Path, language: str) -> Iterator[Line]:
    """Of the game Fish Fillets."""
    for script in sorted(share.glob(f"games/fillets-ng/script/*/dialogs_{language}.lua")):
        folder = share / "games/fillets-ng/sound" / script.parent.name / language
        for name, text in re.findall(r'dialogId\("(.+?)".*\ndialogStr\("(.+)"\)', script.read_text("utf-8")):
            yield from (Line(path, text) for path in folder.glob(f"{name}.ogg"))


def synthetic(texts: list[str], voice: str, folder: Path) -> Iterator[Line]:
    folder.mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(texts):
        path = folder / f"{voice}-{number}.wav"
        subprocess.run(["espeak-ng", "-s", "150", "-v", voice, "-w", path, text], check=True)
        yield Line(path, text)


def labelled_words(line: Line) -> list[Word | None]:
    """The labels have only phones. So each English word is found among them, by its dictionary's phones.

    None for a word of which an end cannot be told.
    """
    rows = [row.split() for row in line.sound.with_suffix(".lab").read_text(encoding="utf-8").splitlines()]
    phones = [(float(start), float(end), phonetics.from_name(name)) for start, end, name in rows]
    phones = [phone for phone in phones if phone[2]]  # not the pauses
    texts = line.text.split()
    spoken = [[sound[0] for sound in english.pronounce(text.strip('.,;:!?"()'))] for text in texts]
    matcher = SequenceMatcher(None, sum(spoken, []), [name for *_, name in phones], autojunk=False)
    # Places between phones: each in the text, and the same one in the labels.
    place = {a + n: b + n for a, b, size in matcher.get_matching_blocks() for n in range(size + 1)}
    edges = [place.get(edge) for edge in np.cumsum([0, *map(len, spoken)]).tolist()]
    return [
        Word(phones[first][0], phones[stop - 1][1], text)
        if first is not None and stop is not None and first < stop
        else None
        for first, stop, text in zip(edges, edges[1:], texts, strict=False)
    ]


def cut_out(lines: list[Line], count: int, folder: Path) -> Iterator[Line]:
    """From each English line, so many words in a row at a random place, between silences."""
    folder.mkdir(parents=True, exist_ok=True)
    for line in lines:
        words = labelled_words(line)
        runs = [list(filter(None, words[first : first + count])) for first in range(len(words))]
        if runs := [run for run in runs if len(run) == count]:
            run = random.Random(f"{line.text}{count}").choice(runs)
            samples, rate = soundfile.read(line.sound)
            cut = samples[round(run[0].start * rate) : round(run[-1].end * rate)]
            path = folder / f"{line.sound.stem}-{count}.wav"
            soundfile.write(path, np.pad(cut, round(MARGIN_S * rate)), rate)
            yield Line(path, " ".join(word.text for word in run))
