"""What a worker has to hand."""

from dataclasses import dataclass, field

from crosstrace.catalogue import Catalogue
from crosstrace.formats.limits import Allowance
from crosstrace.jobs.tasks import Tasks
from crosstrace.methods import Methods
from crosstrace.stages.neural_translation import Translations
from crosstrace.store.store import Store


@dataclass(frozen=True, eq=False)
class Bench:
    catalogue: Catalogue
    tasks: Tasks
    #: They load each model on first use, so a worker holds only those of its stage.
    methods: Methods
    allowance: Allowance = field(default_factory=Allowance)

    @property
    def store(self) -> Store:
        return self.catalogue.store

    def translations(self, tenant: str, id_: str) -> Translations:
        return self.store.translations(tenant, id_, self.methods.models.settings.translation_model)
