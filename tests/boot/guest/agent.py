"""The test's agent in the virtual machine: a finger on a touch panel and the button, and a shell.

It takes one JSON request a line on a serial port, and answers each.
"""

import json
import socket
import subprocess
import time
from pathlib import Path

from evdev import AbsInfo, UInput
from evdev import ecodes as code

PORT = Path("/sys/class/virtio-ports")
RANGE = 4096  # not the screen's pixels, as on many USB panels
BUTTON_PIN = 16


class Agent:
    panel = None

    def connect_panel(self):
        axis = AbsInfo(0, 0, RANGE - 1, 0, 0, 0)
        places = (code.ABS_X, code.ABS_Y, code.ABS_MT_POSITION_X, code.ABS_MT_POSITION_Y)
        axes = [(name, axis) for name in (*places, code.ABS_MT_TRACKING_ID)]
        axes.append((code.ABS_MT_SLOT, AbsInfo(0, 0, 9, 0, 0, 0)))
        events = {code.EV_KEY: [code.BTN_TOUCH], code.EV_ABS: axes}
        self.panel = UInput(events, "panel", input_props=[code.INPUT_PROP_DIRECT])

    def disconnect_panel(self):
        self.panel.close()

    def finger(self, x, y, down):
        """The place is in shares of the width and height. The events are in a driver's order."""
        x, y = round(x * RANGE), round(y * RANGE)
        for event in (
            (code.EV_ABS, code.ABS_MT_TRACKING_ID, 1 if down else -1),
            (code.EV_ABS, code.ABS_MT_POSITION_X, x),
            (code.EV_ABS, code.ABS_MT_POSITION_Y, y),
            (code.EV_KEY, code.BTN_TOUCH, int(down)),
            (code.EV_ABS, code.ABS_X, x),
            (code.EV_ABS, code.ABS_Y, y),
        ):
            self.panel.write(*event)
        self.panel.syn()

    def press(self):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as wire:
            wire.sendto(b"1", f"\0gpio{BUTTON_PIN}")

    def load(self, slide):
        Path("/dev/shm/rig/next").write_text(slide)
        Path("/dev/shm/rig/next").replace("/dev/shm/rig/slide")

    def look(self):
        with socket.socket(socket.AF_UNIX) as link:
            try:
                link.connect("\0eyes")
                return json.load(link.makefile())
            except (OSError, ValueError):  # the service is starting or ending
                return None

    def shell(self, command):
        done = subprocess.run(["bash", "-c", command], capture_output=True, errors="replace")
        return done.returncode, done.stdout, done.stderr


def serve():
    while not (ports := list(PORT.glob("vport*"))):
        time.sleep(0.1)
    agent = Agent()
    with Path("/dev", ports[0].name).open("r+b", buffering=0) as port:
        requests, replies = (open(port.fileno(), mode, closefd=False) for mode in "rw")  # noqa: SIM115
        print("{}", file=replies, flush=True)
        for line in requests:
            verb, *values = json.loads(line)
            try:
                reply = {"value": getattr(agent, verb)(*values)}
            except Exception as error:
                reply = {"error": repr(error)}
            print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    serve()
