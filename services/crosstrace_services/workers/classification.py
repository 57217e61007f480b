"""The classification worker: a part's candidates to runs."""

from functools import partial

from crosstrace.jobs.job import Result
from crosstrace.jobs.tasks import Claim, Outcome
from crosstrace.reports.report import Searched
from crosstrace_services.workers.bench import Bench
from crosstrace_services.workers.inputs import unpack_candidates


def work(claim: Claim, bench: Bench) -> Outcome:
    job, method = claim.job, bench.method
    part, candidates, count = unpack_candidates(claim.input)
    sources = bench.store.sources(job.tenant, job.documents)
    runs = method.classify(part, partial(sources.text, job.id), candidates, sources)
    found = Result(runs=tuple(runs), searched=Searched(count, method.name, method.model_names))
    return Outcome(runs=found.model_dump_json().encode())
