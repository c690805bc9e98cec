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

    parents, names, contents, nodes = source.snapshot.entries_with_values()
    from_dlpack = torch._C._from_dlpack
    children: dict[int, dict[str, Any]] = {0: {}}  # of each dict, by its place
    checked = set()  # the dicts that hold more than plain tensors and dicts that fit
    for place in range(1, len(parents)):
        parent, content, node = parents[place], contents[place], nodes[place]
        if node is None and type(content) is not tuple:
            children[parent][names[place]] = from_dlpack(content)
            continue
        if node is not None:
            checked.add(parent)
        if node is None or node["kind"] in ("dict", "stack"):
            children[place], children[parent][names[place]] = {}, None  # which keeps its place in the order
        elif (leaf := _leaf_of(node, content, contents[parent])) is not None:
            children[parent][names[place]] = leaf
    for place, entries in reversed(children.items()):
        node = nodes[place]
        if node is None and place not in checked:
            # TensorDict's checks would take longer than all the rest.
            made = tensordict.TensorDict._new_unsafe(None, torch.Size(contents[place]))
            made._tensordict.update(entries)
        elif node is not None and node["kind"] == "stack" and entries:
            made = tensordict.LazyStackedTensorDict(*entries.values(), stack_dim=node["stack_dim"])
        else:
            made = tensordict.TensorDict(entries, batch_size=contents[place], names=node and node.get("names"))
        if place > 0:
            children[parents[place]][names[place]] = made
    return made


def _leaf_of(node: dict[str, Any], content: Any, batch_size: tuple[int, ...]) -> Any:
    """None for what is left out."""
    import torch

    if node["kind"] in ("tensor", "jagged"):
        values = torch.from_dlpack(content)
        return values if node["kind"] == "tensor" else nested_tensor_of(values, node["shapes"])
    if node["kind"] == "value":
        return _non_tensor(node["value"], list(batch_size), node["is_per_row"])
    if "error" in node:
        raise Error(f"{key_of(node['key'])!r} is damaged: {node['error']}")
    warn([f"{key_of(node['key'])!r} is left out: {node['description']}"])
    return None
