"""The indexing worker: a stored source to a searchable one."""

from crosstrace.jobs.job import Result
from crosstrace.jobs.tasks import Claim, Outcome
from crosstrace_services.workers.bench import Bench


def work(claim: Claim, bench: Bench) -> Outcome:
    job, store = claim.job, bench.store
    document = store.document(job.tenant, job.id)
    own = store.sources(job.tenant, job.documents)
    parts = own.all_parts(job.id)
    entries = [entry for part in parts for entry in bench.method.index_entries(part)]
    with bench.catalogue.writing() as indexes:
        for index in indexes:
            index.add(job.tenant, [(job.id, entries)])
            # A source that was removed meanwhile may have been swept before these were written.
            if not own.describe([job.id]):
                index.remove(job.tenant, [job.id])

    def save() -> Result:
        bench.catalogue.confirm(indexes)
        # The same file may have been sent twice, and the other job have ended first.
        if twin := store.find(job.tenant, document):
            store.remove(job.tenant, [job.id])
            return Result(source=twin.id, unchecked=job.found.unchecked)
        store.publish(job.tenant, job.id, document)
        return Result(source=job.id, unchecked=job.found.unchecked)

    return Outcome(save=save)
