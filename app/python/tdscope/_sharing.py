"""An object of this process as a shared snapshot, which the window or `open` reads."""

import mmap
import os
from typing import Any, NamedTuple

from . import _native
from ._held import tree_of


class Shared(NamedTuple):
    descriptor: int
    """The caller closes it."""
    on_gpu: list[Any]
    """The tensors that are read where they are, which must live for as long as that lasts."""


def share(value: Any, *, is_for_this_process: bool) -> Shared:
    tree = tree_of(value, with_values=True)
    descriptor, slots = _native.share(tree, is_for_this_process)
    try:
        leaves = [node.leaf for _, node in tree.root.walk()]
        memory = mmap.mmap(descriptor, 0)  # unmapped once the last tensor over it has gone
        for entry, offset, rows in slots:
            leaf, leaves[entry] = leaves[entry], None
            assert leaf is not None
            leaf.copy_into(memory, offset, rows)
        return Shared(descriptor, [leaf.owner() for leaf in leaves if leaf and leaf.place.device.startswith("cuda")])
    except BaseException:
        os.close(descriptor)
        raise


def open_object(value: Any, options: dict[str, Any]) -> _native.Snapshot:
    descriptor, on_gpu = share(value, is_for_this_process=True)
    try:
        return _native.open_shared(_native.path_of_descriptor(descriptor), options, on_gpu)
    finally:
        os.close(descriptor)
