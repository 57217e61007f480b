"""The classification worker: a part's candidates to runs."""

from functools import partial

from crosstrace.jobs.tasks import Claim, Outcome
from crosstrace.pipeline import classify
from crosstrace.result import Result
from crosstrace.stages.templates import blanked
from crosstrace_services.workers.bench import Bench
from crosstrace_services.workers.inputs import unpack_candidates


def work(claim: Claim, bench: Bench) -> Outcome:
    job, method = claim.job, bench.methods[claim.job.method]
    part, candidates, searched = unpack_candidates(claim.input)
    sources = bench.store.sources(job.tenant, job.documents, method.analysis)
    read = blanked(partial(sources.text, job.id), job.found.runs)
    # A twin's own copy may be in the index, and is readable here.
    others = [candidate for candidate in candidates if candidate.source != job.id]
    runs = classify(part, read, job.label, others, sources, method)
    return Outcome(runs=Result(runs=tuple(runs), searched=searched).model_dump_json().encode())
