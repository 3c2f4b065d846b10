"""Reading one tracker's runs, and finding all that is wrong with them."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, groupby

from ..datasets import Dataset, Sequence
from ..errors import InputError, listing
from ..parallel import parallel_map
from ..privacy import secrets_in, without_secrets
from ..protocols import PROTOCOLS, Protocol
from ..regions import Kind, Trajectory
from ..results import Record, Run, RunFile, RunSet
from ..results.columns import Columns, Sample, choose_columns, off_target, starts_at_target
from ..results.formats import Content
from ..results.runs import RECORD, Shared
from .conventions import Convention
from .provenance import Provenance, read_records

MOST_MISSING = 0.01
"""The share of its lines that a one-pass result may lack, under a convention that accepts short ones."""


@dataclass(frozen=True)
class UnevenFile:
    """A one-pass result that is longer, or a little shorter, than its ground truth."""

    name: str
    lines: int
    frames: int
    aligned: bool
    """Line 1 is the start box, so the lines that it lacks or has to spare are at its end."""

    def accepted_by(self, convention: Convention) -> bool:
        if self.lines > self.frames:
            return convention.cuts_surplus and self.aligned
        # RGBT234's published figures count a file that begins at frame 2; its toolkit cuts the truth.
        return convention.shortfall == "dropped" or (convention.shortfall != "refused" and self.aligned)

    def __str__(self) -> str:
        doubt = "" if self.aligned else ", and line 1 is not the start box"
        return f"{self.name} ({self.lines} lines for {self.frames} frames{doubt})"


@dataclass
class Reading:
    """`files` and `runs` have one list for each sequence, and are whole only if there are no `problems`."""

    files: list[list[RunFile]] = field(default_factory=list)
    runs: list[list[Run]] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    uneven: dict[str, UnevenFile] = field(default_factory=dict)
    """The problems of length that some convention may accept, by their texts."""

    def under(self, convention: Convention | None) -> "Reading":
        """This reading without the problems of length that the convention accepts; None accepts them all."""
        if convention is None:
            return replace(self, problems=[one for one in self.problems if one not in self.uneven])
        accepted = {text: str(one) for text, one in self.uneven.items() if one.accepted_by(convention)}
        if not accepted:
            return self
        note = (
            f"Files of another length than their ground truth are scored as {convention.reproduces} scores "
            f"them: {listing(accepted.values())}."
        )
        problems = [problem for problem in self.problems if problem not in accepted]
        return replace(self, problems=problems, notes=[*self.notes, note])


def read_runs(run_set: RunSet, dataset: Dataset, protocol: str, workers: int = 1) -> Reading:
    """Read a tracker's runs on the dataset's sequences. See `Reading.under` for files of other lengths."""
    reading = Reading(notes=list(run_set.notes))
    records = {sequence.name: read_records(run_set, sequence.name) for sequence in dataset}
    files = [_files_of(run_set, sequence, records[sequence.name], reading.problems) for sequence in dataset]
    _RunReader(reading, PROTOCOLS[protocol], workers).read(dataset, files, foreign=not run_set.records)
    begun = run_set.begun
    if missing := [sequence.name for sequence in dataset if sequence.name not in begun]:
        reading.problems.append(
            f"No results for {len(missing)} of {len(dataset)} sequences ({listing(missing)}) in "
            f"{run_set.place}. --common-sequences scores those that all trackers have."
        )
    provenance = Provenance(run_set, dataset, records)
    reading.records = provenance.records
    reading.problems += provenance.problems()
    reading.notes += provenance.notes()
    return reading


def _files_of(
    run_set: RunSet, sequence: Sequence, records: dict[str, Record | None], problems: list[str]
) -> list[RunFile]:
    """A sequence's result files in the order of its runs. What they lack is added to `problems`."""
    files = run_set.runs.get(sequence.name, [])
    unfinished = records.keys() - {file.beside(RECORD) for file in files if records}
    for name in sorted(unfinished):
        reason, record = "it was interrupted", records[name]
        if record and record.error:
            reason = without_secrets(record.error, secrets_in(record.parameters))
        stem = name.rpartition("/")[2].removesuffix(RECORD)
        problems.append(f"The run {stem} did not finish ({reason}). Evaluate it again.")
    if sequence.name in run_set.faults:
        problems.append(run_set.faults[sequence.name])
        return []
    if not run_set.anchors or not files:
        return files
    by_anchor = {file.number: file for file in files}
    if (lacking := sorted(sequence.anchors.keys() - by_anchor.keys())) and not unfinished:
        problems.append(f"{sequence.name} lacks the runs from the anchors {listing(lacking)}.")
    return [by_anchor[anchor] for anchor in sequence.anchors if anchor in by_anchor]


def _contents(files: list[tuple[Sequence, RunFile]], workers: int) -> Iterator[Content | str]:
    """What each file holds, or why it cannot be read. One worker reads the file that targets share."""

    def read(group: list[tuple[Sequence, RunFile]]) -> list[Content | str]:
        shared: Shared = {}
        found: list[Content | str] = []
        for sequence, file in group:
            try:
                found.append(file.content(sequence, shared))
            except InputError as error:
                found.append(str(error))
        return found

    groups = [list(group) for _, group in groupby(files, lambda pair: pair[1].name)]
    return chain.from_iterable(parallel_map(read, groups, workers))


@dataclass
class _RunReader:
    """Fills a reading with the runs of its files."""

    reading: Reading
    protocol: Protocol
    workers: int
    shared: Shared = field(default_factory=dict)
    timing_faults: list[InputError] = field(default_factory=list)
    lines: list[Sample] = field(default_factory=list)
    """The files as they were read."""

    def read(self, dataset: Dataset, files: list[list[RunFile]], foreign: bool) -> None:
        """Only `foreign` files, which have no record of ours, may have their columns in another form."""
        reading, loaded = self.reading, []
        reading.files, reading.runs = [[] for _ in files], [[] for _ in files]
        places = [(index, file) for index, own in enumerate(files) for file in own]
        contents = _contents([(dataset[index], file) for index, file in places], self.workers)
        for (index, file), content in zip(places, contents):
            if isinstance(content, str):
                reading.problems.append(content)
            else:
                loaded.append((index, file, Sample(content, dataset[index], file.frames(dataset[index]))))
        chosen: list[Columns | None] = [None] * len(loaded)
        try:
            chosen = choose_columns([one for *_, one in loaded]) if foreign else chosen
        except ValueError as error:
            reading.problems.append(str(error))
            return
        for (index, file, sample), columns in zip(loaded, chosen):
            file = file._replace(columns=columns) if columns else file
            try:
                reading.runs[index].append(self._run(file, sample))
                reading.files[index].append(file)
            except InputError as error:
                reading.problems.append(str(error))
        reading.problems[:] = dict.fromkeys(reading.problems)  # the targets of a video may share a file
        for columns in dict.fromkeys(filter(None, chosen)):
            reading.notes.append(
                f"{chosen.count(columns)} of its {len(chosen)} files are read as {columns}, since that makes "
                + ("them begin on the target." if columns.after_start else "them begin at the start box.")
            )
        if foreign and (astray := off_target(self.lines)):
            reading.notes.append(
                f"Its files for {listing(dict.fromkeys(astray))} do not begin on the target. Check that they "
                "are of these sequences."
            )
        if self.timing_faults:
            reading.notes.append(f"Times that cannot be read are left out: {listing(self.timing_faults, 1)}")

    def _run(self, file: RunFile, sample: Sample) -> Run:
        sequence, protocol = sample.sequence, self.protocol
        lines = file.lines(sample.content, sequence)
        self.lines.append(sample._replace(content=lines))
        if len(lines) != len(sample.frames):
            self._judge_length(file, lines, sample)
        if protocol.resets and not (lines.kinds == Kind.START).any():
            raise InputError(f"{file.name} has no start marker (a line '1'), so it is not a reset run.")
        restarts = lines.kinds[1:].tobytes()  # bytes are searched in a tenth of an array's time
        if protocol.single_pass and Kind.FAILURE in restarts and Kind.START in restarts:
            raise InputError(f"{file.name} has failures and restarts, so it is no {protocol.name} run.")
        try:
            seconds = file.seconds(sequence, len(lines), self.shared)
        except InputError as error:
            seconds = None
            self.timing_faults.append(error)
        confidences = file.confidences(sequence, len(lines)) if protocol.confidences else None
        regions = file.laid_out(lines, sequence)
        not_found = int(((regions.kinds > Kind.FAILURE) & ~regions.present).sum())
        return Run(regions, seconds, confidences, not_found, max(len(sample.frames) - len(lines), 0))

    def _judge_length(self, file: RunFile, lines: Trajectory, sample: Sample) -> None:
        found, wanted = len(lines), len(sample.frames)
        problem = f"{file.name} has {found} frames, but the ground truth has {wanted}."
        if not self.protocol.uneven_lengths or wanted - found > MOST_MISSING * wanted:
            raise InputError(problem)
        self.reading.problems.append(problem)
        aligned = starts_at_target(lines, sample.sequence)
        self.reading.uneven[problem] = UnevenFile(file.name, found, wanted, aligned)
