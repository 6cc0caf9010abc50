"""The training loop that every network shares."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel

from ..engine.devices import fastest_dtype
from ..engine.feedback import Feedback
from ..errors import AftermapError
from ..models.network import normalise

# One sample: RGB bytes, then the targets that the loss takes after the network's output.
Sampler = Callable[[np.random.Generator], tuple[np.ndarray, ...]]
Loss = Callable[..., Tensor]
Optimiser = Callable[[list[nn.Parameter]], torch.optim.Optimizer]
# For large networks, where Muon's step would take as long as a small batch does.
FUSED_ADAM = partial(torch.optim.Adam, fused=True)

WARM_UP = 0.02
CHECKPOINT_SECONDS = 60


@dataclass(frozen=True)
class Plan:
    """Training ends at whichever budget runs out first, and the learning rate follows that budget."""

    steps: float = np.inf
    seconds: float = np.inf
    batch: int = 16
    rate: float = 2e-3
    seed: int = 0
    # The result is a moving average of the weights over about this share of the run.
    averaged: float = 0.1
    # For fine-tuning: one village must not overwrite the batch statistics of all that was learned before.
    keep_statistics: bool = False
    # Makes a paper's optimiser from the weights, as `partial(torch.optim.SGD, momentum=0.9)` does. The default is Muon.
    optimiser: Optimiser | None = None
    # The rate falls to nothing over this last share of the run. Without a decay, a run may be stopped at any time.
    decay: float = 0.6
    # What `seconds` and the curve are measured by. `time.process_time` leaves out the waits on a busy machine.
    clock: Callable[[], float] = time.monotonic


def fit(
    network: nn.Module,
    sample: Sampler,
    loss_of: Loss,
    plan: Plan,
    checkpoint: Path,
    feedback: Feedback,
    device: str = "cpu",
) -> list[tuple[float, float]]:
    """Trains in place, from the checkpoint if there is one, and returns each step's (seconds, loss)."""
    network.to(device=device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    for layer in network.modules():
        if plan.keep_statistics and isinstance(layer, nn.BatchNorm2d):
            layer.eval()
    state, average = _state(network, plan)
    curve = _resume(state, checkpoint)
    optimiser = _Optimiser(network, plan)
    first_step, saved = len(curve), plan.clock()
    start = saved - (curve[-1][0] if curve else 0)
    try:
        while (done := max(len(curve) / plan.steps, (plan.clock() - start) / plan.seconds)) < 1:
            feedback.progress(done)
            feedback.check()
            rng = np.random.default_rng([plan.seed, len(curve)])
            pixels, *targets = (
                torch.from_numpy(np.stack(column)).to(device)
                for column in zip(*(sample(rng) for _ in range(plan.batch)), strict=True)
            )
            with torch.autocast(torch.device(device).type, torch.bfloat16, enabled=_has_bfloat16(device)):
                output = network(normalise(pixels))
            loss = loss_of(output, *targets)
            if not loss.isfinite():
                raise AftermapError("Training diverged: the loss is no longer a number.")
            loss.backward()
            # A resumed run has lost its momentum, so it warms up again.
            warm = min(1, done / WARM_UP, (len(curve) - first_step + 1) / 20)
            optimiser.step(plan.rate * min(warm, (1 - done) / plan.decay if plan.decay else 1))
            average.update_parameters(network)
            curve.append((round(plan.clock() - start, 2), round(loss.item(), 4)))
            if plan.clock() - saved > CHECKPOINT_SECONDS:
                saved = plan.clock()
                _save(state, curve, checkpoint)
    finally:
        _save(state, curve, checkpoint)
    network.load_state_dict(average.module.state_dict())
    network.eval()
    return curve


def load_unfinished(network: nn.Module, checkpoint: Path) -> list[tuple[float, float]]:
    """What `fit` would give if it ended now. The checkpoint is only read, so its run may go on meanwhile."""
    state, average = _state(network, Plan())
    curve = _resume(state, checkpoint)
    if not curve:
        raise AftermapError(f"Nothing has been trained yet: there is no step in {checkpoint}.")
    network.load_state_dict(average.module.state_dict())
    network.eval()
    return curve


def _state(network: nn.Module, plan: Plan) -> tuple[nn.Module, AveragedModel]:
    average = AveragedModel(network, avg_fn=partial(_moving_average, plan.averaged), use_buffers=True)
    return nn.ModuleDict({"network": network, "average": average}), average


class _Optimiser:
    """The plan's, or else Muon for full kernels, which needs far fewer steps than Adam does, and AdamW for the rest."""

    def __init__(self, network: nn.Module, plan: Plan) -> None:
        self.network = network
        weights = [weight for weight in network.parameters() if weight.requires_grad]
        self.matrices: dict[nn.Parameter, Tensor] = {}
        if plan.optimiser:
            self.parts = [plan.optimiser(weights)]
            return
        kernels = [weight for weight in weights if weight.dim() == 4 and min(weight.shape[:2]) >= 16]
        # Muon takes matrices only. These share their kernels' memory.
        self.matrices = {kernel: _as_matrix(kernel.detach()) for kernel in kernels}
        self.parts = [
            torch.optim.Muon(list(self.matrices.values()), weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW([weight for weight in weights if weight not in self.matrices], weight_decay=0.0),
        ]

    def step(self, rate: float) -> None:
        nn.utils.clip_grad_norm_(self.network.parameters(), 5.0)
        for kernel, matrix in self.matrices.items():
            matrix.grad = None if kernel.grad is None else _as_matrix(kernel.grad)
        for part in self.parts:
            for group in part.param_groups:
                group["lr"] = rate
            part.step()
        self.network.zero_grad()


def _as_matrix(kernel: Tensor) -> Tensor:
    return kernel.permute(0, 2, 3, 1).view(len(kernel), -1)


def _moving_average(share: float, average: Tensor, current: Tensor, count: Tensor | int) -> Tensor:
    if not current.is_floating_point():
        return current
    return average.lerp(current, 1 / (1 + int(count) * share))


def _has_bfloat16(device: str) -> bool:
    if device.startswith("cuda"):
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return fastest_dtype(torch.device(device)) == torch.bfloat16


def _save(state: nn.Module, curve: list[tuple[float, float]], checkpoint: Path) -> None:
    scratch = checkpoint.with_name(f".{checkpoint.name}.part")
    tensors = {name: tensor.cpu().contiguous() for name, tensor in state.state_dict().items()}
    save_file(tensors, scratch, {"curve": json.dumps(curve)})
    scratch.replace(checkpoint)


def _resume(state: nn.Module, checkpoint: Path) -> list[tuple[float, float]]:
    if not checkpoint.exists():
        return []
    with safe_open(checkpoint, "pt") as file:
        state.load_state_dict({name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
        return [(seconds, loss) for seconds, loss in json.loads(file.metadata()["curve"])]
