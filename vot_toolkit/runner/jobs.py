"""What is given to a worker, and what comes back."""

import hashlib
from dataclasses import dataclass, field

from ..datasets import Sequence
from ..plugins import Spec, Traits
from ..plugins.contract import Host
from ..plugins.livecode import Variables
from ..tracking import Settings


@dataclass(frozen=True, eq=False)
class Job:
    """One pass through a video; or, without one, a check that the tracker can be built."""

    tracker: Spec
    settings: Settings = field(default_factory=Settings)
    video: Sequence | None = None
    """It has one target, or all of them for a tracker that follows them together."""
    number: int = 1
    """The repetition, or the anchor's frame."""
    seed: int = 0
    most_frames: int | None = None
    """A replay ends after this many frames."""
    afresh: bool = False
    """The tracker is imported in a new interpreter for this job alone."""
    variables: tuple[str, ...] = ()
    """Instead of a run, it is asked what these variables of the user's modules hold."""


@dataclass
class Result:
    """One target's run."""

    files: dict[str, bytes] = field(default_factory=dict)
    """The text of its files, by the endings of their names."""
    not_found: int = 0
    failed_answers: dict[int, str] = field(default_factory=dict)


@dataclass
class Outcome:
    results: dict[str, Result] = field(default_factory=dict)
    """The runs, by the names of their one-target sequences."""
    seconds: float = 0.0
    """The tracker's own time in this job, in seconds."""
    loading: float = 0.0
    """The time that starting its process and building it took, in seconds."""
    error: str | None = None
    """One line that says what went wrong. The traceback is in the log."""
    bad_usage: bool = False
    frame: int | None = None
    """The frame on which the error happened, from 0."""
    log: bytes = b""
    traits: Traits = field(default_factory=Traits)
    host: Host = field(default_factory=lambda: Host({}))
    reads: dict[str, str] = field(default_factory=dict)
    """The digests of the user's files that the tracker read, by absolute path."""
    wrote: list[str] = field(default_factory=list)
    """The files that it wrote."""
    variables: tuple[Variables, Variables] = field(default_factory=lambda: ({}, {}))
    """What the job asked for, after the import and after the constructor."""
    channels: list[str] = field(default_factory=list)
    frames: tuple[str, str] = ("", "")
    """The stamp of those channels' files, and the digest of their content."""
    workers: int = 1

    @property
    def failure(self) -> str | None:
        """The error, and where it happened."""
        where = "at start-up" if self.frame is None else f"frame {self.frame + 1}"
        return self.error and f"{where}: {self.error}"

    def last_lines(self, count: int = 25) -> str:
        """The end of the log, which holds the tracker's own traceback."""
        return "\n".join(line[:300] for line in self.log.decode(errors="replace").splitlines()[-count:])


def run_seed(seed: int, video: str, number: int) -> int:
    """The seed of one run. It is the same for every tracker, so that they are compared on equal luck."""
    return int(hashlib.sha256(f"{seed}/{video}/{number}".encode(errors="replace")).hexdigest()[:8], 16) >> 1
