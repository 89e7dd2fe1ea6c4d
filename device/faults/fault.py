"""A fault as the operator reads it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Fault:
    """`cause` and `action` are whole sentences."""

    code: str
    cause: str
    action: str

    def cause_with(self, detail: str) -> str:
        return f"{self.cause.removesuffix('.')} ({detail})." if detail else self.cause

    def message(self, detail: str = "") -> str:
        return f"{self.cause_with(detail)} {self.action}"
