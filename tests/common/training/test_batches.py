import torch

from common.training import batches


class Numbers(batches.RandomBatchDataModule):
    batches_per_epoch = 5

    def draw(self, random):
        return torch.tensor(random.random())


def test_every_epoch_has_new_batches_and_the_seed_repeats_them():
    def two_epochs():
        torch.manual_seed(0)
        loader = Numbers().train_dataloader()
        return [float(batch) for _ in range(2) for batch in loader]

    assert len(set(two_epochs())) == 10
    assert two_epochs() == two_epochs()


def test_the_devices_share_an_epoch(monkeypatch):
    for name, value in {"is_initialized": True, "get_world_size": 2, "get_rank": 1}.items():
        monkeypatch.setattr(torch.distributed, name, lambda value=value: value)
    sampler = batches.StepSampler(5)
    sampler.set_epoch(1)
    assert list(sampler) == [(3, 1), (4, 1), (5, 1)]
