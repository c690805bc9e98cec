import h5py
import numpy
import pytest
import tdscope
from support import command_line

LENGTHS = [3, 4, 5]


def loaded(*words):
    """What the Python that `episodes --save` prints gives."""
    names = {}
    exec(command_line("episodes", *words)["python"], names)
    return names["data"]


@pytest.fixture
def demos():
    rng = numpy.random.default_rng(0)
    with h5py.File("demos.hdf5", "w") as file:
        data = file.create_group("data")
        data.attrs.update(total=sum(LENGTHS), env_args='{"env_name": "Lift"}')
        for number, length in enumerate(LENGTHS):
            demo = data.create_group(f"demo_{number}")
            demo.attrs.update(num_samples=length, instruction=["lift the cup", "push", "lift the café"][number])
            demo["actions"] = rng.normal(size=(length, 7))
            demo["rewards"] = numpy.full(length, number, numpy.float16)
            demo["dones"] = numpy.arange(length) == length - 1
            demo.create_dataset("obs/camera", data=rng.integers(256, size=(length, 8, 8, 3), dtype="u1"), compression=4)
        file["mask/train"] = numpy.array(["demo_0", "demo_1"], "S")
    return "demos.hdf5"


def test_columns_filters_and_marks(demos):
    command_line("episodes", demos, "--pick", "0", "--mark", "drop", "--note", "shaky")
    data = tdscope.open(demos)
    columns = {"peak": "max(abs(actions))", "task": "instruction"}
    episodes = data.episodes(columns=columns, where="contains(task, 'lift')", sort="return", descending=True)
    assert episodes.layout == "robomimic"
    assert [(each.name, each.mark, each.note) for each in episodes] == [
        ("demo_2", None, None),
        ("demo_0", "drop", "shaky"),
    ]
    with h5py.File(demos) as file:
        attributes = dict(file["data/demo_2"].attrs)
        assert episodes[0].columns == {
            "peak": abs(file["data/demo_2/actions"][:]).max(),
            "task": "lift the café",
            **attributes,
        }
        joined = numpy.concatenate([file[f"data/demo_{number}/obs/camera"] for number in range(3)])
    data.save_episodes("best.h5", [episodes[0].episode], same_layout=True)
    assert [each.name for each in tdscope.open("best.h5").episodes()] == ["demo_2"]
    assert (numpy.asarray(tdscope.open(demos, steps=True)["obs", "camera"]) == joined).all()


def test_h5py_reads_kept_demonstrations_as_they_were(demos):
    kept = loaded(demos, "--pick", "1:", "--same-layout", "--save", "it's kept.hdf5")
    with h5py.File(demos) as source:
        assert list(kept["data"]) == ["demo_1", "demo_2"]
        assert dict(kept["data"].attrs) == {**source["data"].attrs, "total": 9}
        assert list(kept["mask/train"]) == [b"demo_1"]
        for name, demo in kept["data"].items():
            assert dict(demo.attrs) == dict(source["data"][name].attrs)
            for key in ["actions", "rewards", "dones", "obs/camera"]:
                numpy.testing.assert_array_equal(demo[key], source["data"][name][key], strict=True)


@pytest.mark.parametrize("name", ["kept.npz", "kept.h5", "kept.zarr"])
def test_kept_arrays_load_in_python(name):
    arrays = {
        "observations": numpy.arange(30, dtype="f4").reshape(10, 3),
        "rewards": numpy.arange(10.0),
        "terminals": numpy.arange(10) == 2,
        "timeouts": numpy.isin(numpy.arange(10), [6, 9]),
    }
    numpy.savez_compressed("d4rl.npz", **arrays, scale=numpy.array([1, 2]))
    allowing = ["--allow-loss"] if name == "kept.zarr" else []  # which is neither D4RL's format nor the source's
    kept = loaded("d4rl.npz", "--where", "length == 3", "--same-layout", "--save", name, *allowing)
    for key, array in arrays.items():
        numpy.testing.assert_array_equal(kept[key][:], array[[0, 1, 2, 7, 8, 9]], strict=True)
    assert list(kept["scale"][:]) == [1, 2]
