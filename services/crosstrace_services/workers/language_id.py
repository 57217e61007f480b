"""The language ID worker: texts to outlines."""

from crosstrace.jobs.job import Result, Stage
from crosstrace.jobs.tasks import Claim, Outcome
from crosstrace.pipeline import doubts_from_source
from crosstrace.stages.language_id import identify_languages
from crosstrace_services.workers.bench import Bench
from crosstrace_services.workers.inputs import pack_outlines


def work(claim: Claim, bench: Bench) -> Outcome:
    own = bench.store.sources(claim.job.tenant, claim.job.documents)
    texts = [own.whole_text(id_) for id_ in claim.job.documents]
    first, *others = outlines = [identify_languages(text) for text in texts]
    doubts = doubts_from_source(len(texts[0]), (u for other in others for u in other.unchecked))
    result = Result(unchecked=first.unchecked + doubts)
    return Outcome(next=(Stage.translation, {0: pack_outlines(outlines)}), result=result)
