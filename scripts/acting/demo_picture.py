"""The README's picture of the demo: a frame for each tag. Run `lipsync demo` first."""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
from PIL import Image, ImageDraw, ImageFont

SIZE, CAPTION = 170, 26  # pixels
SHOTS = {
    0.96: "[happy]",
    2.7: "[confused] [look up]",
    4.45: "[angry] *never*",
    6.85: "[sad 1.4] [look down]",
    8.25: "[wink]",
}  # by the second


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.acting.demo_picture", description=__doc__)
    parser.add_argument("demo", type=Path, help="the .blend")
    parser.add_argument("picture", type=Path)
    args = parser.parse_args()
    bpy.ops.wm.open_mainfile(filepath=str(args.demo.resolve()))
    scene, sheet = bpy.data.scenes[0], Image.new("RGB", (SIZE * len(SHOTS), SIZE + CAPTION), "#22303c")
    scene.render.resolution_x = scene.render.resolution_y = 2 * SIZE
    with TemporaryDirectory() as folder:
        for place, (second, tags) in enumerate(SHOTS.items()):
            scene.frame_set(1 + round(second * scene.render.fps))
            scene.render.filepath = str(Path(folder, "frame.png"))
            bpy.ops.render.render(write_still=True)
            sheet.paste(Image.open(scene.render.filepath).reduce(2), (place * SIZE, 0))
            middle = (place + 0.5) * SIZE, SIZE + CAPTION / 2
            ImageDraw.Draw(sheet).text(middle, tags, "white", ImageFont.load_default(15), anchor="mm")
    sheet.save(args.picture, optimize=True)
    os._exit(0)  # the bpy 4.x modules hang or crash while Python shuts down


if __name__ == "__main__":
    main()
