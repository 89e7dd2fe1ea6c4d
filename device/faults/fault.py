"""A fault as the operator reads it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Fault:
    """`cause` and `action` are whole sentences."""

    code: str
    cause: str
    action: str

    def message(self, detail: str = "") -> str:
        cause = f"{self.cause.removesuffix('.')} ({detail})." if detail else self.cause
        return f"{cause} {self.action}"
