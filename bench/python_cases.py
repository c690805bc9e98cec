"""The 105 reference cases in Python tensordict, doing the work that bench/reference does in C++.

A case is a function that sets up and returns what to time, or that and something to run, untimed, before each call.
"""

import copy
import multiprocessing
import os
import tempfile
import weakref
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import Connection
from typing import Any

import torch
from tensordict import MemoryMappedTensor, TensorDict, lazy_stack
from tensordict.nn import TensorDictModule, TensorDictSequential
from torch import nn
from torch.utils._pytree import tree_map

Work = Callable[[], object]
Case = Callable[[], Work | tuple[Work, Work]]
CASES: dict[str, Case] = {}

LEVELS = 19
DEEPEST = tuple(map(str, range(LEVELS)))
BATCH = [3, 4]
FRAMES = (1000, 640, 640, 3)


def counting(*shape: int, first: int = 0) -> torch.Tensor:
    return torch.arange(first, first + torch.Size(shape).numel(), dtype=torch.float32).reshape(shape).clone()


def flat() -> TensorDict:
    return TensorDict({str(i): torch.full(BATCH, float(i)) for i in range(100)}, BATCH)


def deep(width: int = 4) -> TensorDict:
    leaves = {(*DEEPEST[:depth], "t"): counting(3, width, first=100 * depth) for depth in range(1, LEVELS + 1)}
    return TensorDict(leaves, [3, width])


def stacked() -> TensorDict:
    return lazy_stack(list(deep(10).unbind(1)), 1)


def small(a: torch.Tensor, b: torch.Tensor) -> TensorDict:
    return TensorDict({"a": a, "b": {"b1": b}}, BATCH)


def pair(a: torch.Tensor, b: torch.Tensor) -> TensorDict:
    return TensorDict({"a": a, "b": b}, BATCH)


def leaves() -> tuple[torch.Tensor, torch.Tensor]:
    return counting(3, 4, 5), counting(3, 4, 5, first=100)


def on(fixture: Callable[[], Any], operation: Callable[..., object], *arguments: object) -> Case:
    return lambda: partial(operation, fixture(), *arguments)


def plain_set(fixture: Callable[[], TensorDict], in_place: bool) -> Work:
    data, key = fixture(), tuple(str(part) for part in range(20, 0, -1))
    data.set(key, torch.zeros(data.batch_size))
    return partial(data.set_ if in_place else data.set, key, counting(*data.batch_size))


def listing(fixture: Callable[[], TensorDict], kind: str, nested: bool, leaf: bool, locked: bool) -> Work:
    data = fixture()
    method = getattr(data.lock_() if locked else data, kind)
    return lambda: list(method(nested, leaf))


def membership(fixture: Callable[[], TensorDict], key: object, nested: bool, leaf: bool) -> Work:
    data = fixture()
    return lambda: key in data.keys(nested, leaf)


def locking(fixture: Callable[[], TensorDict], locks: bool) -> tuple[Work, Work]:
    data = fixture()
    change, undo = (data.lock_, data.unlock_) if locks else (data.unlock_, data.lock_)
    return lambda: list(change()), undo


def add_access_cases() -> None:
    for word, fixture in (("nested", deep), ("stack_nested", stacked)):
        CASES[f"plain_set_{word}"] = partial(plain_set, fixture, False)
        CASES[f"plain_set_{word}_inplace"] = partial(plain_set, fixture, True)
        CASES[f"lock_{word}"] = partial(locking, fixture, True)
        CASES[f"unlock_{word}"] = partial(locking, fixture, False)
        for kind in ("items", "keys", "values"):
            CASES[kind] = partial(listing, flat, kind, False, False, False)
            for suffix in ("", "_leaf", "_locked"):
                CASES[f"{kind}_{word}{suffix}"] = partial(
                    listing, fixture, kind, True, suffix == "_leaf", suffix == "_locked"
                )
    CASES["membership"] = partial(membership, flat, "a", False, False)
    for word, fixture in (("nested", deep), ("stacked", stacked)):
        for leaf in ("", "leaf"):
            name = f"membership_{word}{'_nested' * (word == 'stacked')}{'_leaf' * bool(leaf)}"
            CASES[name] = partial(membership, fixture, "a", True, bool(leaf))
            CASES[f"{name}_last"] = partial(membership, fixture, ("0", "t"), True, bool(leaf))
            key = (*DEEPEST, "t") if leaf else DEEPEST
            CASES[f"{word}_get{leaf}"] = on(fixture, lambda data, key: data.get(key), key)
            CASES[f"{word}_getitem{leaf}"] = on(fixture, lambda data, key: data[key], key)
    CASES["flatten_speed"] = on(deep, lambda data: data.flatten_keys("."))
    CASES["unflatten_speed"] = on(lambda: deep().flatten_keys("."), lambda data: data.unflatten_keys("."))


def clone_and_setitem(data: TensorDict, value: torch.Tensor) -> TensorDict:
    data = data.clone()
    data["c"] = value
    return data


def clone_and_set(data: TensorDict, key: object, value: torch.Tensor) -> TensorDict:
    return data.clone().set(key, value)


def clone_set_and_select(data: TensorDict, value: torch.Tensor) -> TensorDict:
    return clone_and_set(data, ("c", "c", "c"), value).select("a", "z", ("c", "c", "c"), strict=False)


def common_operations() -> list[TensorDict]:
    leaf = partial(torch.zeros, 3, 4, 5)
    return [
        TensorDict({}, BATCH),
        pair(leaf(), leaf()),
        TensorDict({"a": leaf(), ("b", "b1"): leaf()}, BATCH),
        small(leaf(), leaf()),
        small(leaf(), leaf()).clone(),
        clone_and_setitem(small(leaf(), leaf()), leaf()),
        clone_and_set(small(leaf(), leaf()), "c", leaf()),
        small(leaf(), leaf()).clone().share_memory_(),
        pair(leaf(), leaf()).clone().update(pair(leaf(), leaf())),
        small(leaf(), leaf()).clone().update(small(leaf(), leaf())),
        clone_and_set(small(leaf(), leaf()), ("b", "b1"), leaf()),
        clone_and_set(small(leaf(), leaf()), ("c", "c", "c"), leaf()),
        clone_set_and_select(small(leaf(), leaf()), leaf()),
    ]


def assign_rows(index: object) -> Work:
    data = small(*leaves())
    return partial(data.__setitem__, index, data[index] * 0)


def update_clone(make: Callable[..., TensorDict]) -> Work:
    data, other = make(*leaves()), make(*leaves())
    return lambda: data.clone().update(other)


def add_common_cases() -> None:
    def fixture() -> TensorDict:
        return small(*leaves())

    a, b = leaves()
    CASES["common_ops"] = lambda: common_operations
    CASES["creation"] = lambda: lambda: TensorDict({}, BATCH)
    CASES["creation_empty"] = lambda: partial(pair, a, b)
    CASES["creation_nested_1"] = lambda: lambda: TensorDict({"a": a, ("b", "b1"): b}, BATCH)
    CASES["creation_nested_2"] = lambda: partial(small, a, b)
    CASES["clone"] = on(fixture, TensorDict.clone)
    indices = {"int": 1, "slice_int": (slice(None), 1), "range": range(2), "tuple": (2, 1), "list": [0, 1]}
    for label, index in indices.items():
        CASES[f"getitem[{label}]"] = on(fixture, TensorDict.__getitem__, index)
        if label != "list":
            CASES[f"setitem_dim[{label}]"] = partial(assign_rows, index)
    CASES["setitem"] = on(fixture, clone_and_setitem, a)
    CASES["set"] = on(fixture, clone_and_set, "c", a)
    CASES["set_shared"] = on(fixture, lambda data: data.clone().share_memory_())
    CASES["update"] = partial(update_clone, pair)
    CASES["update_nested"] = partial(update_clone, small)
    CASES["set_nested"] = on(fixture, clone_and_set, ("b", "b1"), a)
    CASES["set_nested_new"] = on(fixture, clone_and_set, ("c", "c", "c"), a)
    CASES["select"] = on(fixture, clone_set_and_select, a)
    CASES["unbind_speed"] = on(deep, lambda data: data.unbind(0))
    for dimension in (0, 1):
        CASES[f"unbind_speed_stack{dimension}"] = on(stacked, lambda data, along: data.unbind(along), dimension)


def add_mapped_cases() -> None:
    def tensor() -> MemoryMappedTensor:
        return MemoryMappedTensor.from_tensor(counting(3, 4, 5))

    def mapped() -> TensorDict:
        return TensorDict({str(i): MemoryMappedTensor.from_tensor(counting(3, 40)) for i in range(30)}, [3, 40])

    CASES["creation[device0]"] = lambda: partial(MemoryMappedTensor.empty, (3, 4, 5), dtype=torch.float32)
    CASES["creation_from_tensor"] = lambda: partial(MemoryMappedTensor.from_tensor, counting(3, 4, 5))
    CASES["add_one[memmap_tensor0]"] = on(tensor, lambda x: x + 1)
    CASES["contiguous[memmap_tensor0]"] = on(tensor, torch.Tensor.contiguous)
    CASES["stack[memmap_tensor0]"] = on(tensor, lambda x: torch.stack([x, x]))
    CASES["memmaptd_index"] = on(mapped, lambda data: data[0])
    CASES["memmaptd_index_astensor"] = on(mapped, lambda data: data[0].apply(lambda x: x.as_subclass(torch.Tensor)))
    CASES["memmaptd_index_op"] = on(mapped, lambda data: data[0] + 1)


def add_shape_cases() -> None:
    def tree() -> dict[str, Any]:
        return {"a": {"b": counting(3, 4, 1), "c": {"d": counting(3, 4, 5, 6)}}, "c": counting(3, 4, 1)}

    operations: dict[str, Callable[[Any], object]] = {
        "reshape": lambda x: x.reshape(12, *x.shape[2:]),
        "view": lambda x: x.view(12, *x.shape[2:]),
        "unbind": lambda x: x.unbind(0),
        "split": lambda x: x.split([1, 2], 0),
        "add": lambda x: x + 1,
    }
    for name, operation in operations.items():
        CASES[f"{name}_pytree"] = on(tree, partial(tree_map, operation))
        CASES[f"{name}_td"] = on(lambda: TensorDict(tree(), BATCH), operation)


def fill_on_request(path: str, requests: Connection) -> None:
    frames = MemoryMappedTensor.from_filename(path, torch.uint8, torch.Size(FRAMES))
    while value := requests.recv_bytes():
        for first in (0, 5):
            frames[first : first + 5].fill_(value[0])
        requests.send_bytes(value)


def distributed() -> Work:
    folder = tempfile.TemporaryDirectory(dir=os.environ.get("TDSCOPE_BENCH_DIR", "/var/tmp"))
    frames = MemoryMappedTensor.empty(FRAMES, dtype=torch.uint8, filename=f"{folder.name}/frames")
    ours, theirs = multiprocessing.Pipe()
    second = multiprocessing.get_context("spawn").Process(target=fill_on_request, args=(str(frames.filename), theirs))
    second.start()

    def work() -> bytes:
        ours.send_bytes(b"\1")
        return ours.recv_bytes()

    def stop() -> None:
        ours.send_bytes(b"")
        second.join()
        folder.cleanup()

    weakref.finalize(work, stop)
    return work


def chain(layers: int, width: int, with_relu: bool) -> nn.Sequential:
    parts: list[nn.Module] = []
    for layer in range(layers):
        parts += [nn.ReLU()] * (with_relu and layer > 0) + [nn.Linear(width, width)]
    return nn.Sequential(*parts).requires_grad_(False)


def call_with(module: nn.Module, data: object, parameters: TensorDict) -> object:
    with parameters.to_module(module):
        return module(data)


def run_flat(parameters: list[torch.Tensor], x: torch.Tensor) -> torch.Tensor:
    for i in range(0, len(parameters), 2):
        x = nn.functional.linear(x, parameters[i], parameters[i + 1])
    return x


def run_from_dict() -> Work:
    module = chain(6, 2, False)
    return partial(call_with, module, torch.ones(2, 2), TensorDict.from_module(module).data)


def mapped_chain(through_dict: bool, lazily: bool) -> Work:
    module: nn.Module = chain(4, 64, True)
    data: object = torch.ones(1, 1, 64)
    if through_dict:
        module, data = TensorDictModule(module, ["x"], ["y"]), TensorDict({"x": data}, [])
    own = TensorDict.from_module(module).data
    sets = (lazy_stack if lazily else torch.stack)([own, own * 2], 0)
    return partial(torch.vmap(partial(call_with, module), (None, 0)), data, sets)


def add_step_cases() -> None:
    def step() -> TensorDictModule:
        return TensorDictModule(lambda x: x, ["x"], ["y"])

    for name, make in (("tdmodule", step), ("tdseq", lambda: TensorDictSequential(step()))):
        CASES[name] = on(make, nn.Module.__call__, TensorDict({"x": torch.ones(())}, []))
        CASES[f"{name}_dispatch"] = on(make, nn.Module.__call__, torch.ones(()))
    six = partial(chain, 6, 2, False)
    CASES["instantiation_functorch"] = on(six, lambda module: list(copy.deepcopy(module).parameters()))
    CASES["instantiation_td"] = on(six, lambda module: TensorDict.from_module(copy.deepcopy(module)))
    CASES["exec_functorch"] = on(lambda: list(six().parameters()), run_flat, torch.ones(2, 2))
    CASES["exec_td"] = run_from_dict
    for through_dict in (True, False):
        for lazily in (True, False):
            CASES[f"vmap_mlp_speed[{through_dict}-{lazily}]"] = partial(mapped_chain, through_dict, lazily)


add_access_cases()
add_common_cases()
add_mapped_cases()
add_shape_cases()
CASES["distributed"] = distributed
add_step_cases()
