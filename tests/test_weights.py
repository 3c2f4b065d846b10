"""Pickled weights are read only by a torch that can do so safely."""

import pytest
import torch
from safetensors.torch import save_file
from torch.torch_version import TorchVersion

from vot_toolkit import InputError
from vot_trackers.weights import load_pretrained, read_tensors


@pytest.fixture(params=[("2.5.1", False), ("2.9.1+cu128", False), ("2.10.0+cpu", True)], ids=lambda p: p[0])
def safe(request, monkeypatch):
    """Whether the version that torch now claims to be has the fix."""
    version, fixed = request.param
    monkeypatch.setattr(torch, "__version__", TorchVersion(version))
    return fixed


def test_a_checkpoint_file(tmp_path, safe):
    state = {"bias": torch.arange(3.0)}
    save_file(state, tmp_path / "w.safetensors")
    torch.save(state, tmp_path / "w.pth")
    assert read_tensors(tmp_path / "w.safetensors")["bias"].tolist() == [0, 1, 2]
    if safe:
        assert read_tensors(tmp_path / "w.pth")["bias"].tolist() == [0, 1, 2]
    else:
        with pytest.raises(InputError, match=r"w\.pth.*only safetensors.*torch>=2\.10"):
            read_tensors(tmp_path / "w.pth")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """A small transformers model, and a folder that holds it both as `safe` and as `pickled`."""
    transformers, folder = pytest.importorskip("transformers"), tmp_path_factory.mktemp("models")
    model = transformers.ResNetModel(transformers.ResNetConfig(depths=[1], hidden_sizes=[8]))
    model.save_pretrained(folder / "safe")
    model.config.save_pretrained(folder / "pickled")
    torch.save(model.state_dict(), folder / "pickled" / "pytorch_model.bin")
    return model, folder


def test_a_transformers_folder(saved, safe):
    model, folder = saved
    for name in ["safe", "pickled"] if safe else ["safe"]:
        loaded = load_pretrained(type(model), str(folder / name))
        assert all(map(torch.equal, loaded.parameters(), model.parameters()))
    if not safe:
        with pytest.raises(InputError, match="only safetensors"):
            load_pretrained(type(model), str(folder / "pickled"))
