import numpy as np

from lithogiat.data.datamodule import CSCDataModule
from lithogiat.settings import DataSettings


def datamodule(training, validation=(), **settings):
    data = CSCDataModule(DataSettings(**settings))
    data.classes, data.label_names = [1, 2], {}
    return data.on(training, validation)


def test_filters_are_fitted_on_the_training_wells_only(make_well):
    training = [make_well(labels=[1] * 50 + [2] * 50)]
    contrary = [make_well("B", labels=[2] * 50 + [1] * 50)]
    filters = datamodule(training, contrary).filters
    assert filters.equal(datamodule(training).filters)
    assert (filters[0, 0] < 0).all()
    assert (filters[0, 1] > 0).all()


def test_no_window_holds_two_wells(make_well):
    data = datamodule([make_well("A"), make_well("B", labels=[2] * 100)], batch_size=64)
    _, true = data.draw(np.random.default_rng(0))
    assert {frozenset(row[row >= 0].tolist()) for row in true} == {frozenset([0]), frozenset([1])}


def test_augmentation_shifts_or_drops_a_curve_and_invents_none(make_well):
    wells = [make_well(GR=np.r_[0:50, [np.nan] * 50])]
    (plain, _), (augmented, _) = (
        datamodule(wells, augmentation=is_on).draw(np.random.default_rng(0)) for is_on in (0, 1)
    )
    is_present, is_kept = plain[..., 1] == 1, augmented[..., 1] == 1
    views = len(datamodule(wells).preprocessing.views)
    assert not augmented[~is_present][:, :views].any()
    assert 0 < is_kept.sum() < is_present.sum()
    assert (augmented[is_kept][:, 0] != plain[is_kept][:, 0]).all()


def test_a_frozen_curve_is_not_trained_on(make_well):
    data = datamodule([make_well(GR=np.r_[0:60, [30.0] * 40])])
    assert data.labelled_rows.tolist() == list(range(60))
