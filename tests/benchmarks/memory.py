"""A program that runs a command, then prints its peak memory in kB."""

PEAK_MEMORY = (
    "import sys; from device.cli.main import main; main(sys.argv[1:]);"
    "print(next(l for l in open('/proc/self/status') if 'VmHWM' in l).split()[1])"
)
