"""The translation worker: outlines to parts. A source's are stored, a submission's handed on."""

from functools import partial

from crosstrace.jobs.job import Stage
from crosstrace.jobs.tasks import Claim, Outcome
from crosstrace.pipeline import translate
from crosstrace.result import Result
from crosstrace_services.workers.bench import Bench
from crosstrace_services.workers.inputs import to_retrieval, unpack_outlines


def work(claim: Claim, bench: Bench) -> Outcome:
    job, store = claim.job, bench.store
    own = store.sources(job.tenant, job.documents)
    templates = store.templates(job.tenant, job.assignment) if job.kind == "check" else {}
    translated = [
        translate(own.whole_text(id_), outline, bench.method, templates)
        for id_, outline in zip(job.documents, unpack_outlines(claim.input), strict=True)
    ]
    sentences, runs = translated[0]
    result = Result(unchecked=job.found.unchecked, runs=runs, language=sentences.language)
    save = partial(store.save_parts, job.tenant, job.documents[-1], translated[-1][0])
    if job.kind == "source" or job.keep:
        # Kept before it is checked, so that of two at the same moment at least one finds the other.
        return Outcome(
            next=(Stage.indexing, {0: sentences.pack() * job.keep}), result=result, save=save
        )
    return Outcome(
        next=to_retrieval(sentences), result=result, save=save if job.kind == "comparison" else None
    )
