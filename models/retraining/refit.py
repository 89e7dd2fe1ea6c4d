"""A site's head, fitted from scratch on its labels and on the factory's examples."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from calibration.frame import Image
from models.classification import CELLS, by_label, second_look
from models.head import Head
from models.labels import LABELS
from models.retraining.cache import Features
from models.retraining.factory_examples import FactoryExamples
from models.retraining.mlp import Examples, Recipe, class_weights, fit_head
from models.retraining.pca import fit_pca
from models.retraining.split import Split

RECIPE = Recipe(dropout=0.2, l2=1e-3, learning_rate=4e-3, epochs=20, anneal=True, epoch_rows=6400)
FACTORY_SHARE = 0.4  # of each batch
MOST_FEATURES = 256  # wider ones are reduced by PCA


def refit(
    features: Features,
    labels: NDArray[np.intp],
    parts: Split,
    factory: FactoryExamples | None,
    progress: Callable[[float], None],
) -> Head:
    """The label `background` allows each of its kinds; the factory's examples tell them apart."""
    classes = len(LABELS) if factory is None else int(factory.classes.max()) + 1
    allowed = np.minimum(np.arange(classes), CELLS) == labels[:, None]
    train, validation = (
        Examples(features.values[part], allowed[part], class_weights(labels[part], 0.5))
        for part in (parts.train, parts.validation)
    )
    if factory is not None:
        train = _mixed(train, factory)
    rng = np.random.default_rng(0)
    if features.values.shape[2] <= MOST_FEATURES:
        return fit_head(train, validation, RECIPE, rng, progress).head
    pca = fit_pca(train.features[:, 0].astype(np.float32), MOST_FEATURES)
    train, validation = (
        Examples(pca.project(part.features), part.allowed, part.weights)
        for part in (train, validation)
    )
    return fit_head(train, validation, RECIPE, rng, progress).head.after(pca.mean, pca.axes)


def calls(head: Head | None, features: Features) -> NDArray[np.intp]:
    """The labels that analysis gives, with a head or, without, by the classifier alone."""
    views: Image = (
        head.probabilities(features.values) if head else features.probabilities.astype(np.float32)
    )
    settled = second_look(views[:, 0], lambda rows: views[rows, 1:].swapaxes(0, 1))
    return np.asarray(by_label(settled).argmax(axis=1))


def _mixed(site: Examples, factory: FactoryExamples) -> Examples:
    copies = np.repeat(factory.features[:, None].astype(np.float16), site.features.shape[1], 1)
    weights = np.ones(len(copies), np.float32)
    weights *= site.weights.sum() * FACTORY_SHARE / (1 - FACTORY_SHARE) / weights.sum()
    allowed = factory.classes[:, None] == np.arange(site.allowed.shape[1])
    return Examples(
        np.concatenate([site.features, copies]),
        np.concatenate([site.allowed, allowed]),
        np.concatenate([site.weights, weights]),
    )
