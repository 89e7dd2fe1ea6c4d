"""The real updater behind the real daemon. Root's socket and systemd are stand-ins."""

from dataclasses import replace

from calibration.errors import CodedError
from device.daemon.machine import Host
from device.simulated.instrument import STICK
from device.update.installing import install
from tests.device.daemon.bench import raising
from tests.device.update.pi import FakeSystem, installed


class FakeRoot:
    """The bench is restarted with it as its host. `entries` are the journal's."""

    def __init__(self, bench, maker):
        self.bench, self.stick = bench, bench.data / STICK
        self.here = installed(bench.data.with_name("pi"), maker, bench.data, self.stick.parent)
        self.system = FakeSystem(self.here, self._trial)
        self.entries, self.verdicts, self.digests = [], [], []
        self.on_trial = lambda: None
        self.restart()

    def restart(self):
        self.bench.stop()
        self.start()

    def start(self, sign_in=True):
        self.bench.start(sign_in, host=Host(self.here, self))

    def journal(self):
        return self.entries

    def start_update(self, digest):
        """Root refuses here, while the service runs. `update` is the rest."""
        self.digests.append(digest)
        system = FakeSystem(self.here)
        system.prepare = raising(CodedError("update_needs_packages"))
        install(self.here, system, digest)

    def report_trial(self, verdict):
        """The daemon then waits for the trial's end, which the bench could not."""
        self.verdicts.append(verdict)
        phase = "installed" if verdict == "passed" else "preparing"
        self.here.record(replace(self.here.attempt(), phase=phase))

    def update(self):
        """Installs what is offered. The bench ends running on the version that was kept."""
        digest = self.bench.supervise("find_update")["digest"]
        self.bench.store.audit.log("Eva", "update_begun")
        self.bench.stop()
        install(self.here, self.system, digest)
        self.start()

    def _trial(self):
        trying = self.here.attempt()
        self.on_trial()
        self.start(sign_in=False)
        self.bench.stop()
        if self.verdicts[-1] != "passed":
            self.here.record(trying)
            raise CodedError("update_failed_self_test", self.verdicts[-1])
