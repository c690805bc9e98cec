"""Quantiles, masks, ranking and series, against NumPy and torch."""

import numpy
import pytest
import tdscope
import torch


def test_channels_quantiles_and_masks_equal_numpys(tmp_path):
    random = numpy.random.default_rng(0)
    x = random.standard_t(2, (900_000, 6)).astype("float32")  # more than is sorted at once
    keep = random.random(x.shape) < 0.9
    numpy.savez(tmp_path / "data.npz", x=x, keep=keep, other=x[:, :2])
    data, fractions = tdscope.open(tmp_path / "data.npz"), [0.01, 0.3, 0.5, 0.999]
    found = data.stats("x", axis=-1, quantiles=fractions, mask="keep")
    assert found.quantiles == numpy.quantile(x[keep].astype(float), fractions).tolist()
    for column, kept, channel in zip(x.T.astype(float), keep.T, found.channels, strict=True):
        assert channel.quantiles == numpy.quantile(column[kept], fractions).tolist()
        assert (channel.std, channel.norm) == pytest.approx((column[kept].std(), numpy.linalg.norm(column[kept])), 1e-5)
    assert data["x"][:10, 2].stats(quantiles=0.5).quantiles == [numpy.median(x[:10, 2].astype(float))]
    with pytest.warns(tdscope.Warning, match="skipped other"):
        assert [each.key for each in data.stats(mask="keep")] == ["x", "keep"]

    best = data.top("max(abs(x))", 3, show=["keep", "argmax(abs(x))"])
    assert [row.row[0] for row in best] == numpy.argsort(-abs(x).max(1))[:3].tolist()
    assert all(row.shown["argmax(abs(x))"] == row.element[0] == abs(x[row.row[0]]).argmax() for row in best)
    assert data.find("x == " + str(x.max()), show="x").shown == [{"x": x.max()}]


@pytest.mark.parametrize("named", [False, True])
def test_series_follows_real_checkpoints_and_names_their_optimizers_state(tmp_path, named):
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(4, 4), torch.nn.BatchNorm1d(4), torch.nn.Linear(4, 2))
    optimizer = torch.optim.Adam(model.named_parameters() if named else model.parameters(), 0.1)
    weights = []
    for step in (8, 9, 10):
        model(torch.randn(3, 4)).square().sum().backward()
        optimizer.step()
        torch.save({"model": model.state_dict(), "optimizer": optimizer.state_dict()}, tmp_path / f"step_{step}.pt")
        weights.append(model[2].weight.detach().clone())
    numpy.savez(tmp_path / "step_11.npz", **{"2.weight": 3 * weights[-1].numpy()})

    found = tdscope.series(sorted(tmp_path.iterdir()))
    assert [checkpoint.step for checkpoint in found.checkpoints] == [8, 9, 10, 11]
    layers = {layer.key: layer for layer in found}
    changes = [((b - a).norm() / a.norm()).item() for a, b in zip(weights, weights[1:], strict=False)]
    assert layers["model", "2.weight"].change[1:] == pytest.approx([*changes, 2], 1e-5)
    assert layers["model", "0.weight"].problem == [None, None, None, "absent"]
    for place, (name, _) in enumerate(model.named_parameters()):
        state = layers["optimizer", "state", str(place), "exp_avg"]
        assert (state.parameter, state.parameter_guessed) == (name if named else f"model/{name}", not named)
    differences = tdscope.open(tmp_path / "step_8.pt")["model"].diff(tdscope.open(tmp_path / "step_9.pt")["model"])
    assert {each.key: each.relative for each in differences}["2.weight"] == pytest.approx(changes[0], 1e-5)
