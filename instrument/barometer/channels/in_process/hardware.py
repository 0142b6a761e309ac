"""Where a model runs, in which number type, and whether it fits there."""

import gc

import psutil
import torch

from barometer.channels.in_process.checkpoint import unusable

# Activations, the attention cache and the libraries' own buffers.
_WORKING_SHARE, _WORKING_BYTES = 0.1, 0.5e9


def choose_device(wanted: str | None) -> torch.device:
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    device = torch.device(wanted or accelerator or "cpu")
    present = accelerator and accelerator.type == device.type
    if device.type == "cpu" or (present and (device.index or 0) < torch.accelerator.device_count()):
        return device
    raise unusable(f"PyTorch finds no device '{wanted}' here", "Change or remove its `device`.")


def fastest_dtype(device: torch.device) -> str:
    """Without instructions for it, bfloat16 is emulated, and far slower than float32."""
    if device.type == "cpu":
        able = torch.cpu.get_capabilities()
        native = any(able.get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))
        return "bfloat16" if native else "float32"
    if device.type == "cuda" and not torch.cuda.is_bf16_supported(including_emulation=False):
        return "float16"
    return "bfloat16"


def check_memory(weight_bytes: int, dtype: str, device: torch.device) -> None:
    # The model before this one may not have been freed yet.
    gc.collect()
    torch.cuda.empty_cache()
    needed = weight_bytes * (1 + _WORKING_SHARE) + _WORKING_BYTES
    on_card = device.type == "cuda"
    free = torch.cuda.mem_get_info(device)[0] if on_card else psutil.virtual_memory().available
    if needed <= free:
        return
    advice = "Close other programs, or choose a smaller model."
    if on_card:
        advice += ' With device = "cpu" it runs in main memory.'
    elif dtype == "float32":
        advice += ' With dtype = "bfloat16" it needs half as much, but may run more slowly.'
    raise unusable(
        f"it needs {needed / 1e9:.1f} GB of {'GPU ' if on_card else ''}memory in {dtype}, and "
        f"{free / 1e9:.1f} GB is free",
        advice,
    )
