import keras
import numpy as np
import pytest
from keras import ops

from models.training import fitting
from models.training.batch_norm import FusedBatchNorm
from models.training.optimiser import KernelMuon

IMAGES = np.random.default_rng(0).normal(2, 3, (64, 6, 6, 2)).astype(np.float16)


def small_network():
    image = keras.Input((6, 6, 2))
    hidden = FusedBatchNorm(scale=False, momentum=0.8)(keras.layers.Conv2D(8, 1)(image))
    return keras.Model(image, keras.layers.Conv2D(1, 1, dtype="float32")(hidden))


def fitted(checkpoints):
    return fitting.fit(
        small_network,
        lambda guess, batch: ops.mean((guess - batch["wanted"]) ** 2),
        {"inputs": IMAGES, "wanted": IMAGES[..., :1] / 3},
        steps=200,
        batch_size=16,
        seed=0,
        checkpoints=checkpoints,
        learning_rate=0.05,
        method=KernelMuon,
    )


def test_targets_turn_with_their_inputs_and_the_fitted_network_infers_as_it_trained(tmp_path):
    assert np.abs(fitted(tmp_path)(IMAGES) - IMAGES[..., :1] / 3).mean() < 0.05


def test_an_interrupted_run_ends_as_an_unbroken_one(tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "LEAST_CHECKPOINT_STEPS", 100)
    unbroken, save = fitted(tmp_path / "unbroken"), keras.Model.save_weights

    def save_only_the_first(learner, path):
        if int(learner.optimizer.iterations) > 100:
            raise KeyboardInterrupt
        save(learner, path)

    with monkeypatch.context() as stopped, pytest.raises(KeyboardInterrupt):
        stopped.setattr(keras.Model, "save_weights", save_only_the_first)
        fitted(tmp_path / "broken")
    resumed = fitted(tmp_path / "broken")
    for here, there in zip(resumed.get_weights(), unbroken.get_weights(), strict=True):
        np.testing.assert_array_equal(here, there)
