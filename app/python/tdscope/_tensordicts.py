"""An open dataset as tensordict's own classes."""

from typing import Any

from ._errors import Error, warn
from ._keys import key_of
from ._leaf import nested_tensor_of
from ._source import Source


def _non_tensor(value: Any, batch_size: list[int], is_per_row: bool) -> Any:
    from tensordict import NonTensorData, NonTensorStack

    if not is_per_row or not batch_size or batch_size[0] == 0:
        return NonTensorData(value, batch_size=batch_size)
    return NonTensorStack(*(_non_tensor(item, batch_size[1:], True) for item in value))


def tensordict_of(source: Source) -> Any:
    import tensordict
    import torch

    entries = source.snapshot.entries_with_values()
    from_dlpack = torch._C._from_dlpack
    children: dict[int, list[tuple[str, Any]]] = {}  # each dict's, the last first
    checked = set()  # the dicts that hold more than plain tensors and dicts that fit
    made: Any = None
    for place in range(len(entries) - 1, -1, -1):
        parent, name, content, node = entries[place]
        if node is not None:
            checked.add(parent)
            made = _made_of(node, content, dict(reversed(children.get(place, []))), entries[parent][2])
        elif type(content) is not tuple:
            made = from_dlpack(content)
        elif place in checked:
            made = tensordict.TensorDict(dict(reversed(children.get(place, []))), batch_size=content)
        else:
            # Its own checks would take longer than all the rest.
            made = tensordict.TensorDict._new_unsafe(None, torch.Size(content))
            made._tensordict.update(reversed(children.get(place, [])))
        if made is not None:
            children.setdefault(parent, []).append((name, made))
    return made


def _made_of(node: dict[str, Any], content: Any, children: dict[str, Any], batch_size: tuple[int, ...]) -> Any:
    """None for what is left out."""
    import torch
    from tensordict import LazyStackedTensorDict, TensorDict

    if node["kind"] == "stack" and children:
        return LazyStackedTensorDict(*children.values(), stack_dim=node["stack_dim"])
    if node["kind"] in ("dict", "stack"):
        return TensorDict(children, batch_size=content, names=node.get("names"))
    if node["kind"] in ("tensor", "jagged"):
        values = torch.from_dlpack(content)
        return values if node["kind"] == "tensor" else nested_tensor_of(values, node["shapes"])
    if node["kind"] == "value":
        return _non_tensor(node["value"], list(batch_size), node["is_per_row"])
    if "error" in node:
        raise Error(f"{key_of(node['key'])!r} is damaged: {node['error']}")
    warn([f"{key_of(node['key'])!r} is left out: {node['description']}"])
    return None
