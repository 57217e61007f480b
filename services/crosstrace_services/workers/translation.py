"""The translation worker: outlines to parts. A source's are stored, a submission's handed on."""

from functools import partial
from itertools import chain

from crosstrace.jobs.job import Stage
from crosstrace.jobs.tasks import Claim, Outcome
from crosstrace.own_indexes import save_analysis
from crosstrace.pipeline import beyond_reach, doubts_from_source, set_templates_aside
from crosstrace.result import Result
from crosstrace.stages.neural_translation import UNSTORED, translate_slice
from crosstrace_services.workers.bench import Bench
from crosstrace_services.workers.inputs import to_retrieval, unpack_outlines


def work(claim: Claim, bench: Bench) -> Outcome:
    job, store, method = claim.job, bench.store, bench.methods[claim.job.method]
    own = store.sources(job.tenant, job.documents)
    texts = [own.whole_text(id_) for id_ in job.documents]
    outlines = unpack_outlines(claim.input)
    templates = store.templates(job.tenant, job.assignment) if job.kind == "check" else {}
    outlines[0], runs = set_templates_aside(texts[0], outlines[0], templates)
    known = [bench.translations(job.tenant, id_) for id_ in job.documents]
    sides = list(zip(texts, outlines, known, strict=True))
    if method.is_neural and any(
        translate_slice(outline.sentences(text), bench.methods.models, english)
        for text, outline, english in sides
    ):
        return Outcome(next=(Stage.translation, {0: claim.input}))

    parts = [method.translate(*side) for side in sides]
    unread, *theirs = (beyond_reach(text, outline, method) for text, outline, _ in sides)
    unchecked = job.found.unchecked + unread + doubts_from_source(len(texts[0]), chain(*theirs))
    result = Result(unchecked=unchecked, runs=runs, language=parts[0].language)
    if job.kind == "source" or job.keep:
        default = bench.methods.default
        kept = default.translate(texts[0], outlines[0], UNSTORED) if method.analysis else parts[0]
        # Kept before it is checked, so that of two at the same moment at least one finds the other.
        return Outcome(
            next=(Stage.indexing, {0: parts[0].pack() * job.keep}),
            result=result,
            save=lambda: store.save_parts(job.tenant, job.id, kept),
        )

    save_source = partial(save_analysis, store, job.tenant, job.documents[-1], parts[-1], method)
    save = save_source if job.kind == "comparison" else None
    return Outcome(next=to_retrieval(parts[0]), result=result, save=save)
