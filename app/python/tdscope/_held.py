"""Any object in this process as a tree of leaves. It reads no value, and imports neither torch nor tensordict."""

import json
import math
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from types import SimpleNamespace
from typing import Any

from ._errors import Error
from ._keys import Names
from ._leaves import ArrayLeaf, HeldLeaf, Place, TorchLeaf, is_array, is_torch_tensor

__all__ = ["Node", "Place", "Tree", "tree_of"]
_MOST_DEPTH = 200


@dataclass
class Node:
    name: str
    kind: str
    children: list["Node"] = field(default_factory=list)
    batch_size: list[int] = field(default_factory=list)
    device: str | None = None
    stack_dim: int | None = None
    class_name: str = ""
    leaf: HeldLeaf | None = None
    component_shapes: list[list[int]] = field(default_factory=list)
    content: Any = None
    is_per_row: bool = False

    def walk(self, names: Names = ()) -> Iterator[tuple[Names, "Node"]]:
        """Parents first. As in tensordict, the members of a lazy stack share their keys."""
        yield names, self
        for child in self.children:
            yield from child.walk(names if self.kind == "stack" else (*names, child.name))


@dataclass(frozen=True)
class Buffer:
    length: int
    ndim: int
    cursor: int | None


@dataclass(frozen=True)
class Tree:
    root: Node
    buffer: Buffer | None = None
    folder: str = ""


def _is_instance(value: object, module: str, name: str) -> bool:
    kind = getattr(sys.modules.get(module), name, None)
    return kind is not None and isinstance(value, kind)


def _is_tensorclass(value: object) -> bool:
    tensordict = sys.modules.get("tensordict")
    return tensordict is not None and not isinstance(value, type) and bool(tensordict.is_tensorclass(value))


def _holds_leaves(items: Any, depth: int = 0) -> bool:
    """Lists of plain values are one value, and not a dict."""
    if isinstance(items, list | tuple) and depth < _MOST_DEPTH:
        return any(_holds_leaves(item, depth + 1) for item in items)
    if isinstance(items, str | int | float):
        return False
    is_dict = isinstance(items, Mapping) or _is_tensorclass(items) or _is_instance(items, "torch.nn", "Module")
    return is_dict or is_torch_tensor(items) or is_array(items) or _is_buffer(items) or _fields_of(items) is not None


def _fields_of(value: Any) -> dict[str, Any] | None:
    """Of an object that is no more than its fields."""
    if is_dataclass(value) and not isinstance(value, type):
        return {each.name: getattr(value, each.name, None) for each in fields(value)}
    return vars(value) if isinstance(value, SimpleNamespace) else None


def _leaf_node(name: str, leaf: HeldLeaf) -> Node:
    if leaf.is_readable:
        return Node(name, "tensor", leaf=leaf)
    return Node(name, "opaque", leaf=leaf, content=f"{leaf.dtype}{leaf.place.shape}, a dtype that cannot be shown")


class _Walker:
    def __init__(self, with_values: bool) -> None:
        self._with_values = with_values

    def node(self, name: str, value: Any, depth: int) -> Node:
        if depth >= _MOST_DEPTH:
            raise Error(f"it is nested more than {_MOST_DEPTH} deep, or holds itself")
        if is_torch_tensor(value):
            return self._tensor(name, value, depth)
        if _is_instance(value, "tensordict", "NonTensorStack"):
            return self._value(name, value.tolist() if self._with_values else None, is_per_row=True)
        if _is_instance(value, "tensordict", "NonTensorData") or _is_instance(value, "tensordict", "MetaData"):
            return self.node(name, value.data, depth + 1) if _is_buffer(value.data) else self._value(name, value.data)
        if _is_buffer(value):
            return self._inner_buffer(name, value, depth)
        if _is_tensorclass(value):
            return self._tensorclass(name, value, depth)
        if _is_instance(value, "tensordict", "LazyStackedTensorDict") and value.tensordicts:
            members = self._children(enumerate(value.tensordicts), depth)
            return Node(name, "stack", members, stack_dim=value.stack_dim)
        if _is_instance(value, "tensordict", "TensorDictBase"):
            device = None if value.device is None else str(value.device)
            return Node(name, "dict", self._children(value.items(), depth), list(value.batch_size), device)
        if _is_instance(value, "torch.nn", "Module"):
            return Node(name, "dict", self._children(value.state_dict(keep_vars=True).items(), depth))
        if isinstance(value, Mapping):
            return Node(name, "dict", self._children(value.items(), depth))
        if is_array(value):
            leaf = ArrayLeaf(value)
            return self._value(name, value.tolist()) if leaf.dtype.startswith("str") else _leaf_node(name, leaf)
        if isinstance(value, list | tuple) and _holds_leaves(value):
            return Node(name, "dict", self._children(enumerate(value), depth))
        if (named := _fields_of(value)) is not None:
            return Node(name, "dict", self._children(named.items(), depth))
        return self._value(name, value)

    def _inner_buffer(self, name: str, value: Any, depth: int) -> Node:
        """Only the root has a filled length, so one below it is cut to its filled rows."""
        if (members := _members_of(value)) is not None:
            return Node(name, "dict", self._children(enumerate(members), depth))
        try:
            rows, buffer = _buffer_parts(value, self._with_values)
        except Error as error:
            if not self._with_values:
                raise
            return Node(name, "opaque", content=str(error))
        if rows is None:
            return Node(name, "dict")
        is_list = isinstance(rows, list) and not hasattr(_storage_of(value), "initialized")
        return self.node(name, rows if is_list or not self._with_values else _filled(rows, buffer), depth + 1)

    def _children(self, items: Any, depth: int) -> list[Node]:
        return [self.node(str(name), value, depth + 1) for name, value in items]

    def _tensor(self, name: str, tensor: Any, depth: int) -> Node:
        if _is_instance(tensor, "torch.nn.parameter", "UninitializedTensorMixin"):
            return Node(name, "opaque", content="a parameter that has no shape yet")
        if hasattr(tensor, "to_local"):
            tensor = tensor.to_local()  # this process's shard
        if not tensor.is_nested:
            return _leaf_node(name, TorchLeaf(tensor))
        if not tensor.is_contiguous():
            return Node(name, "dict", self._children(enumerate(tensor.unbind()), depth))
        node = _leaf_node(name, TorchLeaf(tensor.detach().values().reshape(-1)))
        if node.kind == "tensor" and self._with_values:
            node.kind, node.component_shapes = "jagged", [list(part.shape) for part in tensor.unbind()]
        return node

    def _tensorclass(self, name: str, value: Any, depth: int) -> Node:
        node = self.node(name, value._tensordict, depth)
        node.class_name = f"{type(value).__module__}.{type(value).__qualname__}"
        if node.kind == "dict":
            node.children += self._children(value._non_tensordict.items(), depth)
        return node

    def _value(self, name: str, value: Any, is_per_row: bool = False) -> Node:
        try:
            content = json.loads(json.dumps(value)) if self._with_values else None
        except (TypeError, ValueError, RecursionError):
            return Node(name, "opaque", content=f"a Python {type(value).__qualname__}", is_per_row=is_per_row)
        return Node(name, "value", content=content, is_per_row=is_per_row)


def _share_leading_sizes(root: Node, count: int) -> None:
    """Plain dicts have no batch size. Where all their leaves start alike, that is taken for one."""
    nodes = [node for _, node in root.walk()]
    starts = {tuple(node.leaf.place.shape[:count]) for node in nodes if node.kind == "tensor" and node.leaf}
    if len(starts) != 1 or any(node.kind in ("stack", "jagged") for node in nodes):
        return
    (start,) = starts
    for node in nodes:
        if node.kind == "dict" and not node.batch_size:
            node.batch_size = list(start)


def _storage_of(value: Any) -> Any:
    return value._storage if hasattr(value, "_writer") else value


def _is_buffer(value: Any) -> bool:
    """A TorchRL buffer, or its storage alone, or an ensemble of either."""
    is_torchrls = any(kind.__module__.startswith("torchrl.data") for kind in type(value).__mro__)
    return is_torchrls and (_members_of(value) is not None or hasattr(_storage_of(value), "max_size"))


def _members_of(value: Any) -> Any:
    """None unless it is an ensemble."""
    return getattr(value, "_rbs", None) or getattr(_storage_of(value), "_storages", None)


def _filled(rows: Any, buffer: Buffer) -> Any:
    if hasattr(rows, "shape"):
        return rows[: -(-buffer.length // max(math.prod(rows.shape[1 : buffer.ndim]), 1))]
    if isinstance(rows, Mapping):
        return {name: _filled(part, buffer) for name, part in rows.items()}
    return [_filled(part, buffer) for part in rows] if isinstance(rows, list | tuple) else rows


def _buffer_parts(value: Any, with_values: bool) -> tuple[Any, Buffer]:
    storage = _storage_of(value)
    is_whole = storage is not value
    kind = type(storage).__name__
    if not hasattr(storage, "_storage") or type(storage._storage).__name__.endswith("Store"):
        raise Error(f"a {kind} does not hold its rows in this process")
    if with_values and hasattr(storage, "decompression_fn"):
        raise Error(f"a {kind} holds its rows compressed; show some of them, such as buffer[:100]")
    # Only a round-robin writer's cursor is the oldest row.
    has_cursor = is_whole and any("RoundRobin" in kind.__name__ for kind in type(value._writer).__mro__)
    cursor = int(value._writer._cursor) if has_cursor else None
    return storage._storage, Buffer(len(storage), getattr(storage, "ndim", 1), cursor)


def tree_of(value: Any, *, with_values: bool) -> Tree:
    """`with_values` also takes what is not a tensor."""
    name = type(value).__name__
    buffer = None
    if _is_buffer(value) and _members_of(value) is None:
        value, buffer = _buffer_parts(value, with_values)
        if value is None:
            return Tree(Node(name, "dict"))  # it takes its keys from the first rows that it is given
    root = _Walker(with_values).node(name, value, 0)
    if root.kind == "dict" and buffer and isinstance(value, list):
        if all(child.kind == "dict" for child in root.children):
            root.kind, root.stack_dim, root.batch_size = "stack", 0, [len(value)]
        else:
            buffer = None
    elif root.leaf is not None:
        root.name = "tensor"
        root = Node(name, "dict", [root])
    elif root.kind not in ("dict", "stack"):
        if buffer is None:
            raise TypeError(f"{name} is not a tensordict, buffer, module, tensor, array or dict of those")
        return Tree(Node(name, "dict", [Node("rows", root.kind, content=root.content)]))
    if root.kind == "stack" and not root.batch_size:
        root.batch_size = list(value.batch_size)
    if _is_buffer(value) or not (hasattr(value, "batch_size") or _is_instance(value, "torch.nn", "Module")):
        _share_leading_sizes(root, buffer.ndim if buffer else 1)
    folder = getattr(value, "_memmap_prefix", None)
    return Tree(root, buffer if root.batch_size else None, str(folder or ""))
