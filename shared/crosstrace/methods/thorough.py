"""The default method with more candidates, and with the encoder asked about far more."""

from typing import ClassVar

from crosstrace.methods.default import DefaultMethod
from crosstrace.models.classifier import THOROUGH, Classifier, Effort
from crosstrace.models.loader import Models


class ThoroughMethod(DefaultMethod):
    name: ClassVar[str] = "thorough"
    effort: ClassVar[Effort] = THOROUGH


def choose(models: Models) -> ThoroughMethod:
    return ThoroughMethod(models, Classifier.load(models.settings.classifier))
