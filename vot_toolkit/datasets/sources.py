"""Where the benchmarks come from."""

from string import digits

from .presets import PRESETS, Challenge, Site

VOT_SERVER = "https://data.votchallenge.net/"
CHALLENGES = {name: row.source for name, row in PRESETS.items() if isinstance(row.source, Challenge)}
SITES = {name: row.source for name, row in PRESETS.items() if isinstance(row.source, Site)}


def find_site(name: str) -> str | None:
    """Say where to get a benchmark that cannot be downloaded, and how to lay it out. mot17 counts as mot."""
    alike = (key for key in SITES if key.rstrip(digits) == name.rstrip(digits))
    if not (key := name if name in SITES else next(alike, "")):
        return None
    site, folder = SITES[key], f"sequences/{key}"
    return "\n".join(
        [
            f"{PRESETS[key].title} must be fetched from its authors, who may ask you to sign up: "
            f"{site.address}",
            "Unpack it as",
            *(f"  {folder}/{path}" for path in site.paths.split()),
            f"and then run: vot-run check --dataset {folder}/{site.split}".rstrip("/"),
        ]
    )
