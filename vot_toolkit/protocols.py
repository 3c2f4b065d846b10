"""The protocols: how a tracker is taken through a sequence, and where its runs are stored."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Protocol:
    name: str
    folder: str
    """The folder of its runs, below a tracker's. The official toolkit uses one name for several protocols."""
    resets: bool = False
    """The tracker starts again from the ground truth after each failure."""
    anchored: bool = False
    """A sequence has one run from each anchor, instead of repetitions from its first frame."""
    confidences: bool = False
    """Its scores depend on the confidence of each answer."""
    uneven_lengths: bool = False
    """Some of its toolkits score a result that is longer, or a little shorter, than the ground truth."""
    convention: str = "exact"
    """The convention that scores it where no benchmark names one."""

    @property
    def single_pass(self) -> bool:
        """A run goes once through the whole sequence, from one start."""
        return not (self.resets or self.anchored)

    def experiment(self, realtime: bool) -> str:
        """The folder of its runs, which differs for those made in real time."""
        if not realtime:
            return self.folder
        return "realtime" if self.folder == "baseline" else f"realtime-{self.folder}"


PROTOCOLS = {
    protocol.name: protocol
    for protocol in (
        Protocol("reset", "baseline", resets=True),
        Protocol("anchors", "baseline", anchored=True),
        Protocol("long-term", "longterm", confidences=True, convention="vot-python"),
        Protocol("one-pass", "unsupervised", uneven_lengths=True),
        Protocol("vots", "baseline", convention="vot-python"),
        Protocol("davis", "semi-supervised", convention="davis"),
    )
}
"""In the order in which they are preferred when a results folder holds several."""

EXPERIMENT_NAMES = {one.experiment(realtime) for one in PROTOCOLS.values() for realtime in (False, True)}
