"""The one place where TFLite is imported and int8 networks are run."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from calibration.errors import UnreadableFile

try:
    from ai_edge_litert.interpreter import Interpreter
except ImportError:
    from tflite_runtime.interpreter import Interpreter

THREADS = min(3, cv2.getNumberOfCPUs())  # of those that this process may use; a Pi keeps one free

Job = TypeVar("Job")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Quantised:
    """An int8 output, whose real values are (`steps` - `zero`) · `scale`."""

    steps: NDArray[np.int8]
    scale: float
    zero: int

    def real(self, steps: NDArray[np.int8]) -> NDArray[np.float32]:
        values = steps.astype(np.float32)
        values -= self.zero
        values *= self.scale
        return values

    def step_under(self, value: float) -> int:
        """The highest step whose real value is at most this, or else the lowest of all."""
        return int(np.clip(np.floor(value / self.scale + self.zero), -128, 127))


class Network:
    """A full-int8 network with one input, whose batch and image size may change between calls."""

    def __init__(self, content: bytes, threads: int = THREADS) -> None:
        try:
            self._interpreter = Interpreter(model_content=content, num_threads=threads)
            self._interpreter.allocate_tensors()
        except (ValueError, RuntimeError) as error:
            raise UnreadableFile("model_damaged", str(error)) from error
        self._input = self._interpreter.get_input_details()[0]
        self._outputs = self._interpreter.get_output_details()
        self._shape = tuple(self._input["shape"])
        self._lock = threading.Lock()  # an interpreter is not thread-safe

    @property
    def accelerated(self) -> bool:
        """Whether XNNPACK runs it. Without, it is far slower and rounds differently."""
        return any(op["op_name"] == "DELEGATE" for op in self._interpreter._get_ops_details())

    def quantise(self, values: NDArray[np.float32 | np.int8], unit: float = 1) -> NDArray[np.int8]:
        """The input's steps for `values` · `unit`, rounded and clipped."""
        scale, zero = self._input["quantization"]
        rows = values.reshape(-1, values.shape[-1] * values.shape[-2])
        steps = cv2.addWeighted(rows, unit / scale, rows, 0, zero, dtype=cv2.CV_8S)
        return np.asarray(steps, np.int8).reshape(values.shape)

    def run(self, batch: NDArray[np.float32]) -> list[NDArray[np.float32]]:
        """Real values in and out; the outputs are ordered by their number of channels."""
        return [output.real(output.steps) for output in self.run_quantised(self.quantise(batch))]

    def run_quantised(self, batch: NDArray[np.int8]) -> list[Quantised]:
        """As `run`, for a caller that needs only a few of very many outputs as real values."""
        with self._lock:
            if batch.shape != self._shape:
                self._interpreter.resize_tensor_input(self._input["index"], batch.shape)
                self._interpreter.allocate_tensors()
                self._shape = batch.shape
            self._interpreter.set_tensor(self._input["index"], batch)
            self._interpreter.invoke()
            outputs = [
                Quantised(self._interpreter.get_tensor(output["index"]), *output["quantization"])
                for output in self._outputs
            ]
        return sorted(outputs, key=lambda output: output.steps.shape[-1])


class Workers:
    """Shares out independent jobs over `THREADS` threads, each with its own copy of a network.

    Whole jobs in parallel also overlap their NumPy work, which the runtime's own threads cannot.
    """

    def __init__(self, content: bytes) -> None:
        self.networks = [Network(content, threads=1) for _ in range(THREADS)]

    def map(self, work: Callable[[Network, Job], Result], jobs: Sequence[Job]) -> list[Result]:
        results: dict[int, Result] = {}
        waiting = iter(range(len(jobs)))

        def drain(network: Network) -> None:
            for index in waiting:
                results[index] = work(network, jobs[index])

        with ThreadPoolExecutor(len(self.networks)) as pool:
            others = [pool.submit(drain, network) for network in self.networks[1 : len(jobs)]]
            drain(self.networks[0])
            for other in others:
                other.result()
        return [results[index] for index in range(len(jobs))]
