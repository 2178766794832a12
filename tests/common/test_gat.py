import torch

from common.gat import GATConv


def test_the_layer_leaves_no_file_in_the_temp_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    layer = GATConv(4, 3, heads=2, edge_dim=5)
    edges = torch.tensor([[0, 1], [1, 2]])
    assert layer(torch.ones(3, 4), edges, torch.ones(2, 5)).shape == (3, 6)
    assert list(tmp_path.iterdir()) == []
    assert GATConv.propagate.__module__ == GATConv.edge_updater.__module__ == "common.gat"
