"""The one place where TFLite is imported and int8 networks are run."""

import threading
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from calibration.errors import UnreadableFile

try:
    from ai_edge_litert.interpreter import Interpreter
except ImportError:
    from tflite_runtime.interpreter import Interpreter

THREADS = min(3, cv2.getNumberOfCPUs())  # of those that this process may use; a Pi keeps one free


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

    def quantise(self, values: NDArray[np.float32]) -> NDArray[np.int8]:
        scale, zero = self._input["quantization"]
        rows = values.reshape(-1, values.shape[-1] * values.shape[-2])
        steps = cv2.addWeighted(rows, 1 / scale, rows, 0, zero, dtype=cv2.CV_8S)  # rounds and clips
        return np.asarray(steps, np.int8).reshape(values.shape)

    def run(self, batch: NDArray[np.float32]) -> list[NDArray[np.float32]]:
        """Real values in and out; the outputs are ordered by their number of channels."""
        with self._lock:
            if batch.shape != self._shape:
                self._interpreter.resize_tensor_input(self._input["index"], batch.shape)
                self._interpreter.allocate_tensors()
                self._shape = batch.shape
            self._interpreter.set_tensor(self._input["index"], self.quantise(batch))
            self._interpreter.invoke()
            outputs = [self._real(output) for output in self._outputs]
        return sorted(outputs, key=lambda values: values.shape[-1])

    def _real(self, output: dict[str, Any]) -> NDArray[np.float32]:
        scale, zero = output["quantization"]
        values: NDArray[np.float32] = self._interpreter.get_tensor(output["index"]).astype(
            np.float32
        )
        values -= zero
        values *= scale
        return values
