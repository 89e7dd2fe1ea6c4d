"""A virtual instrument under QEMU, with no network: its power, ports, screen and a root shell."""

import itertools
import json
import socket
import subprocess
import time

import numpy as np
from PIL import Image

from tests.boot.image import FIELDS

WIDTH, HEIGHT = 800, 480
PATIENCE_S = 300  # for any one step, on an emulated processor that shares its host
STALLED_S = 20
KERNEL_OPTIONS = (
    f"root=/dev/vda rootfstype=ext4 ro quiet video={WIDTH}x{HEIGHT} acpi_backlight=video "
    "fsck.repair=yes mitigations=off tsc=reliable console=ttyS0 "
    # These only make an emulated start slower.
    "cryptomgr.notests init_on_alloc=0 selinux=0 apparmor=0 audit=0 norandmaps"
)
KEY_NAMES = {"-": "minus", "\r": "ret"}


def until(condition, what, patience_s=PATIENCE_S, every_s=0.2):
    """The first true value of `condition`. `what` is called to word a failure."""
    deadline = time.monotonic() + patience_s
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {patience_s} s for {what()}"
        time.sleep(every_s)
    return value


class Line:
    """JSON lines over a socket that QEMU inherits."""

    def __init__(self):
        self.ours, self.theirs = socket.socketpair()
        self.ours.settimeout(3 * PATIENCE_S)
        self._stream = self.ours.makefile("rw")

    def send(self, message):
        print(json.dumps(message), file=self._stream, flush=True)

    def receive(self):
        line = self._stream.readline()
        assert line, "the machine has stopped"
        return json.loads(line)

    def close(self):
        self._stream.close()
        self.ours.close()


class Machine:
    """Its disk, console log and pictures are in `folder`. The disk starts as a copy of `disk`."""

    def __init__(self, image, folder, disk=None):
        self.image, self.folder, self.disk = image, folder, folder / "disk.qcow2"
        folder.mkdir(parents=True, exist_ok=True)
        under = [disk, "-F", "qcow2"] if disk else [image / "disk.img", "-F", "raw"]
        subprocess.run(
            ["qemu-img", "create", "-q", "-f", "qcow2", "-b", *under, self.disk], check=True
        )
        self.stick = self._qemu = None
        # A used disk has seen the first fields, and would take them for a slide that was left in.
        self._fields = {
            slide: itertools.count(count // 2 if disk else 0) for slide, count in FIELDS.items()
        }
        self._numbers = itertools.count(1)

    def switch_on(self, panel=True, clock="utc", kernel_options=""):
        """Returns once the agent answers, which is before the service is up.

        `clock` is what the clock chip says. A stick that was left in is in at the start.
        """
        self._monitor, self._agent = lines = Line(), Line()
        monitor, agent = (line.theirs.fileno() for line in lines)
        cmdline = (self.image / "root/boot/firmware/cmdline.txt").read_text().strip()
        command = f"""qemu-system-x86_64 -accel tcg -cpu Nehalem -m 2G -nodefaults -nic none
            -machine pc,i8042=off
            -display none -no-reboot -rtc base={clock} -acpitable file={self.image}/backlight.aml
            -kernel {self.image}/kernel -initrd {self.image}/initrd
            -device VGA,addr=2,xres={WIDTH},yres={HEIGHT} -device qemu-xhci -device virtio-rng
            -drive file={self.disk},if=virtio
            -chardev file,id=log,append=on,path={self.folder}/console.log -serial chardev:log
            -chardev socket,id=monitor,fd={monitor} -mon monitor,mode=control
            -chardev socket,id=agent,fd={agent} -device virtio-serial
            -device virtserialport,chardev=agent""".split()
        command += ["-append", f"{cmdline} {KERNEL_OPTIONS} {kernel_options}"]
        self._qemu = subprocess.Popen(command, pass_fds=[monitor, agent], stdin=subprocess.DEVNULL)
        for line in lines:
            line.theirs.close()
        self._monitor.receive()
        self.monitor("qmp_capabilities")
        if self.stick:
            self.plug(self.stick)
        self._agent.receive()
        if panel:
            self.agent("connect_panel")

    def cut_power(self):
        """What the guest has not flushed to its disk is lost."""
        if self._qemu:
            self._qemu.kill()
            self.wait_until_off()

    def wait_until_off(self):
        """A reboot also ends QEMU, so `switch_on` follows it."""
        self._qemu.wait(PATIENCE_S)
        self._qemu = None
        self._monitor.close()
        self._agent.close()

    def shut_down(self):
        self.shell("systemctl --no-block poweroff")
        self.wait_until_off()

    def monitor(self, command, **arguments):
        self._monitor.send({"execute": command, "arguments": arguments})
        while "event" in (reply := self._monitor.receive()):
            pass
        assert "error" not in reply, reply
        return reply["return"]

    def agent(self, verb, *values):
        """Calls a method of `Agent` in guest/agent.py."""
        self._agent.send([verb, *values])
        reply = self._agent.receive()
        assert "error" not in reply, reply
        return reply["value"]

    def shell(self, command, check=True):
        """Runs it as root, and returns its output."""
        status, output, errors = self.agent("shell", command)
        assert not (check and status), f"{command}: {status}\n{output}{errors}"
        return output.strip()

    def touch(self, place):
        """The place is in shares of the panel's width and height."""
        for down in (True, False):
            self.agent("finger", *place, down)

    def load(self, slide):
        """Puts a field of `empty`, `beads`, `positive` or `negative` over the sensor: a new one."""
        self.agent("load", f"{slide}-{next(self._fields[slide]) % FIELDS[slide]}")

    def plug(self, stick, protected=False):
        self.stick, self._port = stick, f"stick{next(self._numbers)}"
        drive = (
            f"if=none,id={self._port},format=raw,file={stick.image}" + ",readonly=on" * protected
        )
        self.monitor("human-monitor-command", **{"command-line": f"drive_add 0 {drive}"})
        self.monitor("device_add", driver="usb-storage", id=self._port, drive=self._port)

    def pull(self):
        self.monitor("device_del", id=self._port)
        until(  # QEMU keeps its lock on the image a moment longer
            lambda: all(one["device"] != self._port for one in self.monitor("query-block")),
            lambda: "QEMU to release the stick",
            every_s=0.05,
        )
        self.stick = None

    def writes(self):
        """How many writes the card and the stick have received."""
        return sum(one["stats"]["wr_operations"] for one in self.monitor("query-blockstats"))

    def await_writes(self, count):
        """Returns as soon as there are so many, or when a job with fewer has ended."""
        last, deadline = None, None
        while (now := self.writes()) < count:
            if now != last:
                last, deadline = now, time.monotonic() + STALLED_S
            if time.monotonic() > deadline:
                return
            time.sleep(0.002)

    @property
    def mounted(self):
        """The file systems of the sticks that are mounted."""
        mounts = (line.split() for line in self.shell("cat /proc/mounts").splitlines())
        return [kind for _, place, kind, *_ in mounts if place.startswith("/media/holocyte/")]

    def wait_until_mounted(self):
        until(lambda: self.mounted, lambda: "the stick to be mounted", every_s=1)

    def plug_scanner(self):
        self.monitor("device_add", driver="usb-kbd", id="scanner")

    def pull_scanner(self):
        self.monitor("device_del", id="scanner")

    def scan(self, code):
        """The scanner must be plugged in."""
        for letter in code + "\r":
            names = ["shift"] * letter.isupper() + [KEY_NAMES.get(letter, letter.lower())]
            keys = [{"type": "qcode", "data": name} for name in names]
            self.monitor("send-key", keys=keys, **{"hold-time": 20})
            time.sleep(0.1)

    def picture(self, name="last"):
        """What the display shows, as rows of RGB. It is also kept as `name`.png."""
        self.monitor("screendump", filename=str(self.folder / "screen.ppm"))
        with Image.open(self.folder / "screen.ppm") as picture:
            picture.save(self.folder / f"{name}.png")
            return np.asarray(picture)
