"""Which device the model runs on."""

from importlib.metadata import version
from pathlib import Path

from kgbuild.errors import UsageError

# NVIDIA's, Jetson's, AMD's and WSL's. pip's default torch has CUDA, and takes seconds to find no GPU.
_GPU_DRIVERS = ("/proc/driver/nvidia", "/dev/nvidiactl", "/dev/nvmap", "/dev/kfd", "/dev/dxg")


def resolve_device(name: str) -> str:
    """A torch device that exists, for `auto` or a name. torch is imported only if it must be asked."""
    if name == "cpu" or (name == "auto" and not _may_have_cuda()):
        return "cpu"
    import torch

    if name == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    try:
        device = torch.device(name)
    except RuntimeError:
        raise UsageError(f"'{name}' is no device name; use auto, cpu, cuda, cuda:1 or mps") from None
    if device.type == "cpu":
        return "cpu:0"  # the accelerator's way of working, for trying it out where there is none
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    if (
        not accelerator
        or accelerator.type != device.type
        or (device.index or 0) >= torch.accelerator.device_count()
    ):
        raise UsageError(f"torch finds no device '{name}' on this machine; use --device cpu")
    return name


def _may_have_cuda() -> bool:
    return any(Path(driver).exists() for driver in _GPU_DRIVERS) and not version("torch").endswith("+cpu")
