import os
import threading

import torch

from common.training import batches


class Numbers(batches.RandomBatchDataModule):
    batches_per_epoch = 5

    def gather(self, random):
        return (torch.tensor(random.random()),)

    def augment(self, batch, random):
        return batch[0] + random.random()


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


def test_workers_gather_the_same_batches_ahead_of_time():
    data, threads = Numbers(), set()
    alone = [batches._Batches(data, 7, 0)[step, 1] for step in (0, 1, 2, 9, 10)]
    data.gather = lambda random: threads.add(threading.get_ident()) or Numbers().gather(random)
    ahead = batches._Batches(data, 7, 3)
    assert [ahead[step, 1] for step in (0, 1, 2, 9, 10)] == alone
    assert threading.get_ident() not in threads


def test_the_processes_of_a_job_share_its_cores(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    assert [batches.count_workers(processes) for processes in (1, 4, 16)] == [8, 3, 1]
