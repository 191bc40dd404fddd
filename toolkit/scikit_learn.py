"""scikit-learn's estimator protocol, implemented without importing scikit-learn."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Mapping


class ScikitLearnHooks:
    """A mixin for estimators. Only scikit-learn calls these, so it is in sys.modules by then."""

    _estimator_type: str | None = None  # "classifier", "regressor", or None for a transformer
    _allows_missing_values = False

    if TYPE_CHECKING:  # the subclass defines these

        def get_params(self) -> Mapping[str, object]: ...

        def set_params(self, **params: object) -> ScikitLearnHooks: ...

    def __sklearn_clone__(self) -> ScikitLearnHooks:
        """Return an unfitted model with the same hyperparameters."""
        return type(self)().set_params(**self.get_params())

    def __sklearn_tags__(self) -> object:
        module = sys.modules["sklearn.utils"]
        kind = self._estimator_type
        return module.Tags(
            estimator_type=kind,
            target_tags=module.TargetTags(required=kind is not None),
            transformer_tags=module.TransformerTags() if kind is None else None,
            classifier_tags=module.ClassifierTags() if kind == "classifier" else None,
            regressor_tags=module.RegressorTags() if kind == "regressor" else None,
            input_tags=module.InputTags(allow_nan=self._allows_missing_values),
        )

    def get_metadata_routing(self) -> object:
        """Allow a Pipeline to pass `sample_weight=None` to `score`."""
        request = sys.modules["sklearn.utils.metadata_routing"].MetadataRequest(type(self).__name__)
        request.score.add_request(param="sample_weight", alias=None)
        return request
