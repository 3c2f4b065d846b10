import shutil
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the real sequences and published results (../shared/data) are not here")
    return SHARED


@pytest.fixture(scope="session")
def real_sequences(shared, tmp_path_factory):
    """The 6 VOT and 7 OTB sequences as one dataset."""
    folder = tmp_path_factory.mktemp("real")
    for sequence in [*shared.glob("sequences/vot/*"), *shared.glob("sequences/otb/*")]:
        (folder / sequence.name).symlink_to(sequence, target_is_directory=True)
    return folder


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)
