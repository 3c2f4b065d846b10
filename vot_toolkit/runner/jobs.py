"""What is sent to a worker, and what comes back."""

import hashlib
from dataclasses import dataclass, field

from ..datasets import Sequence
from ..plugins import Spec, Traits
from ..tracking import Settings


@dataclass(frozen=True, eq=False)
class Job:
    """One run; or, without a sequence, a check that the tracker can be built."""

    tracker: Spec
    settings: Settings = field(default_factory=Settings)
    sequence: Sequence | None = None
    number: int = 1
    """The repetition, or the anchor's frame."""
    seed: int = 0

    @property
    def length(self) -> int:
        return len(self.settings.frames(self.sequence, self.number)) if self.sequence else 0


@dataclass
class Outcome:
    files: dict[str, bytes] = field(default_factory=dict)
    not_found: int = 0
    seconds: float = 0.0
    """In the tracker's own calls."""
    error: str | None = None
    """One line. The traceback is in the log."""
    bad_usage: bool = False
    frame: int | None = None
    """Where the error happened, from 0."""
    log: bytes = b""
    traits: Traits = field(default_factory=Traits)
    gpus: int = 0
    """How many the tracker could use."""
    device: str = ""
    versions: dict[str, str] = field(default_factory=dict)
    workers: int = 1

    @property
    def failure(self) -> str | None:
        """The error, and where it happened."""
        where = "at start-up" if self.frame is None else f"frame {self.frame + 1}"
        return self.error and f"{where}: {self.error}"

    def last_lines(self, count: int = 25) -> str:
        """The end of the log, which holds the tracker's own traceback."""
        return "\n".join(line[:300] for line in self.log.decode(errors="replace").splitlines()[-count:])


def run_seed(seed: int, sequence: str, number: int) -> int:
    """The same for every tracker, so that they are compared on equal luck."""
    return (
        int(hashlib.sha256(f"{seed}/{sequence}/{number}".encode(errors="replace")).hexdigest()[:8], 16) >> 1
    )
