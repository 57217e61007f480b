"""The language ID worker: texts to outlines."""

from itertools import chain

from crosstrace.jobs.job import Stage
from crosstrace.jobs.tasks import Claim, Outcome
from crosstrace.pipeline import doubts_from_source
from crosstrace.result import Result
from crosstrace.stages.language_id import identify_languages
from crosstrace_services.workers.bench import Bench
from crosstrace_services.workers.inputs import pack_outlines


def work(claim: Claim, bench: Bench) -> Outcome:
    own = bench.store.sources(claim.job.tenant, claim.job.documents)
    texts = [own.whole_text(id_) for id_ in claim.job.documents]
    outlines = [identify_languages(text) for text in texts]
    first, *others = (
        own.layout(id_).unread + outline.unchecked
        for id_, outline in zip(claim.job.documents, outlines, strict=True)
    )
    result = Result(unchecked=first + doubts_from_source(len(texts[0]), chain(*others)))
    return Outcome(next=(Stage.translation, {0: pack_outlines(outlines)}), result=result)
