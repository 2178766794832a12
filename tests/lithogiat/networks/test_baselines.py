import pytest
import torch
from torch.nn import functional as F

from common.runs.onnx import export_onnx
from lithogiat.networks.baselines import angular_field
from lithogiat.networks.ensemble import build_network
from lithogiat.settings import NETWORKS


@pytest.mark.parametrize("name", [name for name in NETWORKS if name != "xgboost"])
def test_each_network_learns_and_keeps_windows_apart(name):
    torch.manual_seed(0)
    network, features = build_network(name, 3, torch.randn(2, 2, 9)), torch.randn(4, 20, 3)
    true, optimizer = (features[..., 0] > 0).long(), torch.optim.Adam(network.parameters(), 5e-3)
    for _ in range(30):
        optimizer.zero_grad()
        F.cross_entropy(network(features).mT, true).backward()
        optimizer.step()
    logits = network.eval()(features)
    assert (logits.argmax(dim=2) == true).float().mean() > 0.9
    torch.testing.assert_close(network(features[1:2]), logits[1:2], atol=1e-4, rtol=0)


def test_the_angular_field_is_the_cosine_of_summed_angles():
    angles = torch.tensor([[0.3, 1.0, 2.5]])
    torch.testing.assert_close(angular_field(angles.cos())[0], (angles.T + angles).cos())


def test_the_lstm_networks_export_for_any_length_one_after_another(tmp_path):
    onnxruntime = pytest.importorskip("onnxruntime")
    for name in "bilstm", "reformer":
        network, features = build_network(name, 3, torch.zeros(2, 2, 9)), torch.randn(3, 50, 3)
        example = torch.zeros(2, 32, 3), {0: "batch", 1: "sample"}
        export_onnx(network, "features", *example, {}, tmp_path / name)
        session = onnxruntime.InferenceSession(tmp_path / name / "model.onnx")
        [logits] = session.run(None, {"features": features.numpy()})
        assert session.get_outputs()[0].shape == ["batch", "sample", 2]
        assert logits == pytest.approx(network(features).detach().numpy(), abs=1e-4)
