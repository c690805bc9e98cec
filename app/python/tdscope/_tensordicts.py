"""An open dataset as tensordict's own classes."""

from collections import defaultdict
from typing import Any

from ._errors import Error, warn
from ._keys import Names, key_of
from ._leaf import tensor_of
from ._source import Source


def _non_tensor(value: Any, batch_size: list[int], is_per_row: bool) -> Any:
    from tensordict import NonTensorData, NonTensorStack

    if not is_per_row or not batch_size or batch_size[0] == 0:
        return NonTensorData(value, batch_size=batch_size)
    return NonTensorStack(*(_non_tensor(item, batch_size[1:], True) for item in value))


def tensordict_of(source: Source) -> Any:
    from tensordict import LazyStackedTensorDict, TensorDict

    root, *nodes = source.snapshot.nodes((), "", True)
    children: dict[Names, list[dict[str, Any]]] = defaultdict(list)
    for node in nodes:
        if not node["is_stacked_view"]:
            children[tuple(node["key"][:-1])].append(node)

    def build(parent: dict[str, Any]) -> Any:
        entries = {}
        for node in children[tuple(parent["key"])]:
            name = node["key"][-1]
            if node["kind"] in ("dict", "stack"):
                entries[name] = build(node)
            elif node["kind"] in ("tensor", "jagged"):
                entries[name] = tensor_of(source, node, node["key"], "")
            elif node["kind"] == "value":
                entries[name] = _non_tensor(node["value"], parent["shape"], node["is_per_row"])
            elif "error" in node:
                raise Error(f"{key_of(node['key'])!r} is damaged: {node['error']}")
            else:
                warn([f"{key_of(node['key'])!r} is left out: {node['description']}"])
        if parent["kind"] == "stack" and entries:
            return LazyStackedTensorDict(*entries.values(), stack_dim=parent["stack_dim"])
        return TensorDict(entries, batch_size=parent["shape"], names=parent.get("names"))

    return build(root)
