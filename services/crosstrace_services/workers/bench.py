"""What a worker has to hand."""

from dataclasses import dataclass, field

from crosstrace.catalogue import Catalogue
from crosstrace.formats.limits import Allowance
from crosstrace.jobs.tasks import Tasks
from crosstrace.methods import Method
from crosstrace.store.store import Store


@dataclass(frozen=True, eq=False)
class Bench:
    catalogue: Catalogue
    tasks: Tasks
    #: It loads each model on first use, so a worker holds only those of its stage.
    method: Method
    allowance: Allowance = field(default_factory=Allowance)

    @property
    def store(self) -> Store:
        return self.catalogue.store
