"""Reading pretrained weights, without letting a file run code."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from safetensors.torch import load_file
from torch import Tensor

from vot_toolkit import InputError

FILE_SUFFIXES = (".safetensors", ".pth", ".pt", ".bin")
HUB_FILE = "model.safetensors"
SAFE_TORCH = "2.10"
"""Before this version, a crafted file can run code even under `weights_only=True` (GHSA-63cw-57p8-fm3p)."""
ONLY_SAFETENSORS = (
    f"Before torch {SAFE_TORCH}, a pickled checkpoint can run code as it loads (CVE-2026-24747), so only "
    f"safetensors files are read. Supply one, or upgrade: pip install 'torch>={SAFE_TORCH}'"
)


def read_weights(source: str, parameter: str) -> dict[str, Tensor]:
    """The tensors of a file or a Hugging Face repository. Messages name the `parameter` that chooses it."""
    path = Path(source).expanduser() if source.endswith(FILE_SUFFIXES) else _download(source, parameter)
    if not path.is_file():
        raise InputError(
            f"The weights file {path} does not exist. Leave out {parameter}= to download the default."
        )
    return read_tensors(path)


def _download(repository: str, parameter: str) -> Path:
    """The repository's checkpoint in the hub's local cache, fetched only if it is not there yet."""
    try:
        cached = try_to_load_from_cache(repository, HUB_FILE)
        return Path(cached if isinstance(cached, str) else hf_hub_download(repository, HUB_FILE))
    except Exception as error:  # The hub client's errors have no common base, and vary with its HTTP library.
        raise InputError(
            f"Cannot get the weights {repository} from the Hugging Face hub ({type(error).__name__}). "
            f"Connect to the internet once, or copy that repository's {HUB_FILE} to this machine and pass "
            f"{parameter}=PATH (a {', '.join(FILE_SUFFIXES)} file)."
        ) from error


def read_tensors(path: Path) -> dict[str, Tensor]:
    """The named tensors in a safetensors file, or in a state_dict that `torch.save` wrote."""
    pickled = path.suffix != ".safetensors"
    if pickled and _pickles_are_unsafe():
        raise InputError(f"Cannot read {path} with torch {torch.__version__}. {ONLY_SAFETENSORS}")
    try:
        return dict(torch.load(path, map_location="cpu", weights_only=True)) if pickled else load_file(path)
    except Exception as error:  # A damaged pickle can raise nearly anything.
        raise InputError(
            f"Cannot read {path} as a dictionary of tensors ({type(error).__name__}). "
            "Supply a safetensors file or a saved state_dict."
        ) from error


def require_transformers(plugin: str) -> None:
    if not find_spec("transformers"):
        raise InputError(f"{plugin} needs transformers. In the vot-run folder: pip install '.[transformers]'")


def load_pretrained(model_class: Any, name: str, **options: Any) -> Any:
    """A transformers model with all of its weights, from a Hugging Face repository or a folder."""
    unsafe = _pickles_are_unsafe()
    try:
        model, loading = model_class.from_pretrained(
            name, output_loading_info=True, use_safetensors=True if unsafe else None, **options
        )
    except (OSError, ValueError, ImportError) as error:
        problem = unloadable(name, error)
        raise InputError(f"{problem}\n{ONLY_SAFETENSORS}" if unsafe else problem) from None
    if loading["missing_keys"]:
        raise InputError(f"{name} has no weights for {min(loading['missing_keys'])}. Name a trained model.")
    return model.eval()


def unloadable(name: str, error: Exception) -> str:
    """The message for a model that transformers could not load."""
    return (
        f"Cannot load the model {name}: {str(error).strip()}\n"
        "model= takes a Hugging Face repository, or a folder that holds a copy of one."
    )


def _pickles_are_unsafe() -> bool:
    return torch.__version__ < SAFE_TORCH  # torch's version compares by its numbers, not as text
