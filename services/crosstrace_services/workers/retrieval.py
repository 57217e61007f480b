"""The retrieval worker: a part of a submission to its candidates."""

from collections.abc import Sequence
from functools import lru_cache

from crosstrace.catalogue import stored_entries
from crosstrace.documents import Part
from crosstrace.indexes.protocol import Search
from crosstrace.jobs.errands import require_ready
from crosstrace.jobs.job import Stage
from crosstrace.jobs.tasks import Claim, Outcome
from crosstrace.memory import search_in_memory
from crosstrace.pipeline import retrieve
from crosstrace.result import Searched
from crosstrace.shelf import shelve
from crosstrace_services.workers.bench import Bench
from crosstrace_services.workers.inputs import pack_candidates


def work(claim: Claim, bench: Bench) -> Outcome:
    job, part, store = claim.job, Part.unpack(claim.input), bench.store
    method = bench.methods[job.method]
    if job.kind == "comparison":
        searches: Sequence[Search] = [
            _search_within(bench, job.tenant, job.documents[-1], job.method)
        ]
        searched = Searched(1, method.name, method.model_names)
    else:
        index, counts = bench.catalogue.searching(job.tenant)
        if method.analysis:
            require_ready(store, index, job, method)
        itself = job.kept or (counts["submission"] and store.twin_of(job.tenant, job.id, job.key))
        shelf = shelve(store, index, counts, job.tenant, job.label, itself or None, method)
        searches, searched = shelf.searches, shelf.searched
    found = pack_candidates(part, retrieve(part, searches, method), searched)
    return Outcome(next=(Stage.classification, {claim.task.part: found}))


@lru_cache(maxsize=2)
def _search_within(bench: Bench, tenant: str, source: str, name: str) -> Search:
    """A comparison's source is in no index. It is kept for the submission's other parts."""
    entries = stored_entries(bench.store, tenant, source, bench.methods[name])
    return search_in_memory([(source, entries)])
