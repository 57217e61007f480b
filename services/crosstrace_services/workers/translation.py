"""The translation worker: outlines to parts. A source's are stored, a submission's handed on."""

from functools import partial

from crosstrace.jobs.job import Stage
from crosstrace.jobs.tasks import Claim, Outcome
from crosstrace.pipeline import submission_parts
from crosstrace_services.workers.bench import Bench
from crosstrace_services.workers.inputs import unpack_outlines


def work(claim: Claim, bench: Bench) -> Outcome:
    job = claim.job
    own = bench.store.sources(job.tenant, job.documents)
    translated = [
        bench.method.translate(own.whole_text(id_), outline)
        for id_, outline in zip(job.documents, unpack_outlines(claim.input), strict=True)
    ]
    save_source = partial(bench.store.save_parts, job.tenant, job.documents[-1], translated[-1])
    if job.kind == "source":
        return Outcome(next=(Stage.indexing, {0: b""}), save=save_source)
    inputs = {number: part.pack() for number, part in enumerate(submission_parts(translated[0]))}
    return Outcome(
        next=(Stage.retrieval, inputs), save=save_source if job.kind == "comparison" else None
    )
