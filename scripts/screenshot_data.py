"""Makes up the datasets that scripts/screenshots shows besides the sample."""

import sys
import time
from pathlib import Path

import h5py
import numpy
import torch
from numpy.typing import NDArray
from tensordict import NonTensorStack, TensorDict
from tokenizers import ByteLevelBPETokenizer

COLOURS = {"red": (205, 60, 50), "green": (60, 150, 80), "blue": (60, 100, 200)}
FAILURES = (1, 3, 6)
ROWS, COLUMNS = numpy.mgrid[:96, :128]


def square(x: float, y: float, reach: float) -> NDArray[numpy.bool_]:
    return numpy.asarray((abs(COLUMNS - x) < reach) & (abs(ROWS - y) < reach))


def side_view(joints: NDArray[numpy.float64], colour: str) -> NDArray[numpy.uint8]:
    frame = numpy.full((96, 128, 3), (225, 222, 210), numpy.uint8)
    frame[square(97, 82, 8)] = COLOURS[colour]
    tip = 64 + 90j
    for angle in joints[:3].cumsum() - numpy.pi / 2:
        for _ in range(12):
            tip += 2 * numpy.exp(1j * angle)
            frame[abs(COLUMNS + 1j * ROWS - tip) < 3] = (60, 60, 70)
    return frame


def wrist_view(miss: float, progress: float, colour: str) -> NDArray[numpy.uint8]:
    frame = numpy.full((96, 128, 3), (70, 80, 95), numpy.uint8)
    frame[square(64 + 30 * miss, 48, 6 + 25 * progress)] = COLOURS[colour]
    frame[square(14, 88, 12) | square(114, 88, 12)] = 150
    return frame


def write_demonstrations(path: str) -> None:
    """Fifty, of an arm that reaches for a block, in robomimic's layout."""
    random = numpy.random.default_rng(0)
    with h5py.File(path, "w") as file:
        file.create_group("data").attrs["joint_names"] = ["shoulder", "elbow", "wrist", "gripper"]
        for number in range(50):
            progress = numpy.linspace(0, 1, random.integers(60, 120))
            goal = random.uniform(-1, 1, 4)
            joints = goal * (1 - numpy.cos(numpy.pi * progress[:, None])) / 2
            joints += 0.002 * random.normal(size=joints.shape).cumsum(0)
            colour = list(COLOURS)[number % 3]
            demo = file.create_group(f"data/demo_{number}")
            demo.attrs["instruction"] = f"pick up the {colour} block"
            demo["actions"] = 20 * numpy.gradient(joints, axis=0)
            demo["rewards"] = progress**2 * (0.1 if number in FAILURES else 1)
            demo["dones"] = progress == 1
            demo["obs/side"] = [side_view(each, colour) for each in joints]
            demo["obs/wrist"] = [
                wrist_view(miss, share, colour) for miss, share in zip(joints[:, 0] - goal[0], progress, strict=True)
            ]


def train(path: str) -> None:
    """Writes a ring of 80 episodes for 15 seconds, in which the reward rises and at last turns NaN once."""
    torch.manual_seed(0)

    def episode(number: int) -> TensorDict:
        reward = -torch.rand(50, 1) * torch.rand(1).add(2) * 0.97**number
        if number == 130:
            reward[20] = torch.nan
        ends = torch.arange(50).unsqueeze(1) == 49
        steps = {"action": torch.randn(50, 1), "next": {"reward": reward, "done": ends}}
        return TensorDict(steps | {"collector": {"traj_ids": torch.full([50], number)}}, [50])

    ring = episode(0)[0].expand(4000).memmap_like(path)
    for number in range(150):
        ring[number % 80 * 50 : (number % 80 + 1) * 50] = episode(number)
        print(number, flush=True)
        time.sleep(0.1)


def worked_sum(crates: int, each: int, sold: int) -> tuple[str, str]:
    return (
        f"A stall has {crates} crates of {each} pears, and sells {sold} pears before noon. How many are left?\n",
        f"First count the pears. There are {crates} crates with {each} in each, which makes {crates * each}.\n"
        f"The stall sells {sold} of them, so {crates * each} - {sold} = {crates * each - sold} remain.\n"
        f"To check, add the two again: {crates * each - sold} + {sold} = {crates * each}, as at the start.\n"
        f"The answer is {crates * each - sold}.",
    )


def write_rollouts(path: str) -> None:
    """A padded batch of 4,096 responses to prompts, beside a tokenizer.json. One token's ratio has exploded."""
    torch.manual_seed(0)
    samples = [worked_sum(*row) for row in (torch.randint(2, 40, (4096, 3)) + torch.tensor([6, 6, 0])).tolist()]
    tokenizer = ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(map("".join, samples), 700, special_tokens=["<pad>"], show_progress=False)
    ids = torch.zeros(4096, 128, dtype=torch.int64)
    for row, sample in zip(ids, samples, strict=True):
        prompt, response = (torch.tensor(tokenizer.encode(text).ids) for text in sample)
        row[32 - len(prompt) : 32 + len(response)] = torch.cat([prompt, response])
    old = -torch.rand(4096, 96).pow(3) * 4
    new = old + 0.15 * torch.randn(4096, 96)
    old[2718, 27], new[2718, 27] = -4.3, -2.1
    batch = {"input_ids": ids, "attention_mask": ids != 0, "log_probs": new, "old_log_probs": old}
    texts = {"prompt": NonTensorStack(*(prompt.strip() for prompt, _ in samples))}
    TensorDict(batch | texts | {"reward": torch.rand(4096).round()}, [4096]).memmap(path)
    tokenizer.save(str(Path(path).parent / "tokenizer.json"))


def write_checkpoints(path: str) -> None:
    """Eight, of a small transformer in which one layer runs away."""
    torch.manual_seed(0)
    Path(path).mkdir()
    model = torch.nn.TransformerEncoder(torch.nn.TransformerEncoderLayer(64, 4, 128, batch_first=True), 4)
    for step in range(250, 2001, 250):
        with torch.no_grad():
            for name, weight in model.named_parameters():
                weight += torch.randn_like(weight) * (weight.square().mean().sqrt() + 0.01) * 8 / (step + 250)
                if name == "layers.2.linear2.weight" and step > 1000:
                    weight *= 1 + (step - 1000) / 1500
                if step == 250:
                    weight += 0.05 * torch.randn_like(weight)
        torch.save(model.state_dict(), f"{path}/step_{step}.pt")


if __name__ == "__main__":
    WRITERS = {
        "demonstrations": write_demonstrations,
        "train": train,
        "rollouts": write_rollouts,
        "checkpoints": write_checkpoints,
    }
    WRITERS[sys.argv[1]](sys.argv[2])
