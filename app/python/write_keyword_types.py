"""Writes the package's `_keywords.pyi`: for type checkers and editors, the keywords of each operation."""

import sys
from pathlib import Path

HEAD = '''"""Generated from the operations' declarations."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, TypedDict

from typing_extensions import Unpack as Unpack

from ._keys import Key
from ._shards import Executor, Slurm
'''

# A method has these as parameters of its own.
NAMED = {"top": ["k"], "tokens": ["index"]}


def main(package: Path) -> None:
    sys.path.insert(0, str(package.parent))
    from tdscope._operations import all_keywords

    text = HEAD
    for operation, keywords in all_keywords().items():
        fields = [
            f"{each.name}: {each.annotation}" for each in keywords.values() if each.name not in NAMED.get(operation, [])
        ]
        text += f"\nclass {operation.title().replace('_', '')}(TypedDict, total=False):\n"
        text += "".join(f"    {field}\n" for field in fields or ["pass"])
    (package / "_keywords.pyi").write_text(text)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
