"""Where a network runs."""

import torch

from vot_toolkit import UsageError


def choose_device(name: str) -> torch.device:
    """The device of this name, once it is seen to work. `auto` is CUDA when present, and else the CPU."""
    try:
        device = torch.device(("cuda" if torch.cuda.is_available() else "cpu") if name == "auto" else name)
        torch.empty(0, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).partition("\n")[0][:200]
        raise UsageError(f"The device '{name}' cannot be used ({reason}). Try device=cpu.") from None
    return device
