"""What the language ID, translation and indexing workers do for the service's own errands."""

from crosstrace import own_indexes
from crosstrace.errors import NotFound, SourceRemoved
from crosstrace.jobs.access import find_job
from crosstrace.jobs.job import Stage
from crosstrace.jobs.tasks import Claim, Outcome
from crosstrace.review.reading import stored_report
from crosstrace.review.translating import foreign_sentences
from crosstrace.stages.language_id import identify_languages
from crosstrace.stages.neural_translation import translate_slice
from crosstrace.store.analyses import Analyses
from crosstrace_services.workers.bench import Bench
from crosstrace_services.workers.inputs import pack_outlines, unpack_outlines


def work(claim: Claim, bench: Bench) -> Outcome:
    """One whose subject has gone has nothing left to do."""
    assert claim.job.subject
    step = _translate_report if claim.job.kind == "translation" else _ANALYSIS[claim.task.stage]
    try:
        return step(claim, claim.job.subject, bench)
    except (SourceRemoved, NotFound):
        return Outcome()


def _identify(claim: Claim, source: str, bench: Bench) -> Outcome:
    outline = identify_languages(bench.store.sources(claim.job.tenant).whole_text(source))
    return Outcome(next=(Stage.translation, {0: pack_outlines([outline])}))


def _translate(claim: Claim, source: str, bench: Bench) -> Outcome:
    store, tenant, method = bench.store, claim.job.tenant, bench.methods[claim.job.method]
    text, known = store.sources(tenant).whole_text(source), bench.translations(tenant, source)
    outline = own_indexes.outline_of(store, tenant, source, text, unpack_outlines(claim.input)[0])
    if method.is_neural and translate_slice(outline.sentences(text), bench.methods.models, known):
        return Outcome(next=(Stage.translation, {0: claim.input}))
    part = method.translate(text, outline, known)
    return Outcome(
        next=(Stage.indexing, {0: b""}),
        save=lambda: own_indexes.save_analysis(store, tenant, source, part, method),
    )


def _index(claim: Claim, source: str, bench: Bench) -> Outcome:
    store, tenant = bench.store, claim.job.tenant
    analyses = Analyses(store.database, tenant, bench.methods[claim.job.method].analysis)
    role = store.sources(tenant).about(source).role
    with bench.catalogue.writing() as indexes:
        for index in indexes:
            own_indexes.write(index, analyses, [(source, role)])
            # A source that was removed meanwhile may have been swept before these were written.
            if not store.sources(tenant, [source]).describe([source]):
                index.remove(tenant, [source])

    def save() -> None:
        bench.catalogue.confirm(indexes)
        analyses.mark_indexed([source])

    return Outcome(save=save)


def _translate_report(claim: Claim, check: str, bench: Bench) -> Outcome:
    job = find_job(bench.store.database, check)
    sentences = foreign_sentences(stored_report(bench.store, job)) if job else {}
    is_unfinished = any(
        translate_slice(own, bench.methods.models, bench.translations(claim.job.tenant, id_))
        for id_, own in sentences.items()
    )
    return Outcome(next=(Stage.translation, {0: b""}) if is_unfinished else None)


_ANALYSIS = {"language_id": _identify, "translation": _translate, "indexing": _index}
