"""The retrieval worker: a part of a submission to its candidates."""

from functools import lru_cache, partial

from crosstrace.documents import Part
from crosstrace.indexes.protocol import Search
from crosstrace.jobs.job import Stage
from crosstrace.jobs.tasks import Claim, Outcome
from crosstrace.memory import search_in_memory
from crosstrace_services.workers.bench import Bench
from crosstrace_services.workers.inputs import pack_candidates


def work(claim: Claim, bench: Bench) -> Outcome:
    job, part = claim.job, Part.unpack(claim.input)
    if job.kind == "comparison":
        search, sources = _search_within(bench, job.tenant, job.documents[-1]), 1
    else:
        index, sources = bench.catalogue.searching(job.tenant)
        search = partial(index.search, job.tenant)
    found = pack_candidates(part, bench.method.retrieve(part, search), sources)
    return Outcome(next=(Stage.classification, {claim.task.part: found}))


@lru_cache(maxsize=2)
def _search_within(bench: Bench, tenant: str, source: str) -> Search:
    """A comparison's source is in no index. It is kept for the submission's other parts."""
    parts = bench.store.sources(tenant, [source]).all_parts(source)
    return search_in_memory(
        [(source, [e for part in parts for e in bench.method.index_entries(part)])]
    )
