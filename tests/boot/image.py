"""The virtual machine's disk, and the slides that its camera can be shown.

[SUITE=bookworm] python -m tests.boot.image [quick]

It needs root. `quick` copies the working tree over the last installation, without the installer.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

from calibration.instrument.file import load_instrument
from calibration.simulation.inline import rig
from device.simulated.camera import SENSOR
from device.simulated.slides import demo_slide

HERE = Path(__file__).parent
SUITE = os.environ.get("SUITE", "trixie")
CACHE = Path(os.environ.get("BOOT_CACHE", Path.home() / ".cache/holocyte-boot")).resolve() / SUITE
WORK = CACHE / HERE.parents[1].name  # each checkout has its own
SHAPE = (512, 640)
RENDERS = {"empty": 1, "beads": 1, "positive": 3, "negative": 3}
FIELDS = {slide: 4 * renders for slide, renders in RENDERS.items()}  # each has three mirrors


def build_image(options, work=WORK):
    print(f"Building {work}/disk.img; the output is in build.log beside it.")
    shutil.rmtree(work / "machines", ignore_errors=True)  # their disks rest on the old image
    render_slides(work / "slides")
    with (work / "build.log").open("w") as log:
        command = [HERE / "build-image", SUITE, CACHE / "base", work, *options]
        done = subprocess.run(command, stdout=log, stderr=log, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, (work / "build.log").read_text()[-3000:]


def render_slides(folder):
    """Each field is its counts without noise. The camera adds a random stretch of `noise.npy`."""
    folder.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(0)
    optics = load_instrument(HERE / "guest/instrument.yaml").optics.build()
    background = SENSOR.level * 2**SENSOR.bits
    light = background * rig.illumination(optics, SHAPE, SENSOR)
    for slide, renders in RENDERS.items():
        fields = []
        for _ in range(renders):
            rings = demo_slide("beads", slide).render(rng, optics, SHAPE)
            fields += [rings, rings[::-1], rings[:, ::-1], rings[::-1, ::-1]]
        for number, rings in enumerate(fields):
            np.save(folder / f"{slide}-{number}.npy", (light * rings).astype(np.uint16))
    noise = rng.normal(0, background / SENSOR.electrons**0.5, 4 * light.size)
    np.save(folder / "noise.npy", noise.round().astype(np.int16))


if __name__ == "__main__":
    build_image(sys.argv[1:])
