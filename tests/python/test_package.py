"""The package's own structure, and the keywords that it takes from the core."""

import ast
import graphlib
import inspect
from pathlib import Path

import numpy
import pytest
import tdscope


def test_no_module_imports_itself_through_others():
    imports = {}
    for source in Path(tdscope.__file__).parent.glob("_[a-z]*.py*"):
        nodes = [node for node in ast.walk(ast.parse(source.read_text())) if isinstance(node, ast.ImportFrom)]
        imports[source.stem] = {node.module or each.name for node in nodes if node.level == 1 for each in node.names}
    assert "_leaf" in imports["_dataset"]
    graphlib.TopologicalSorter(imports).prepare()


def test_a_method_shows_and_checks_its_operations_keywords(tmp_path):
    data = tdscope.sample(tmp_path / "buffer")
    assert inspect.signature(data.find).parameters["limit"].default == 1_000_000
    assert "- `lowest`: The lowest" in data.top.__doc__
    assert "class Top(TypedDict, total=False):\n    lowest: bool" in (
        Path(tdscope.__file__).with_name("_keywords.pyi").read_text()
    )
    with pytest.raises(TypeError, match="'lowset'; there are k, lowest"):
        data.top("action", lowset=True)
    with pytest.raises(TypeError, match="'save'"):
        data.find("action > 0", save="rows")


def test_keywords_take_what_the_command_line_takes(tmp_path):
    data = tdscope.sample(tmp_path / "buffer")
    exact = data.stats("action", quantiles=numpy.array([0.01, 0.99])).quantiles
    assert data.stats("action", quantiles="1%,99%").quantiles == exact
    assert len(data.find("action != 7", limit=1e3).rows) == len(data.find("action != 7", limit="1k").rows) == 1000
    best_first = [each.episode for each in data.episodes(sort="return", descending=True)]
    assert [each.episode for each in data.episodes(sort="-Return")] == best_first != sorted(best_first)
