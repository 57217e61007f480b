"""The indexing worker: a stored source, or a submission that is kept, to a searchable one."""

from crosstrace.catalogue import stored_entries
from crosstrace.documents import Part
from crosstrace.errors import SourceRemoved
from crosstrace.indexes.protocol import INDEXED, space
from crosstrace.jobs.tasks import Claim, Outcome
from crosstrace.result import Result
from crosstrace.store.store import identity
from crosstrace_services.workers.bench import Bench
from crosstrace_services.workers.inputs import to_retrieval


def work(claim: Claim, bench: Bench) -> Outcome:
    job, store = claim.job, bench.store
    document = store.document(job.tenant, job.id)
    is_wanted = job.role in INDEXED and not store.find(job.tenant, document, job.role, job.key)
    with bench.catalogue.writing() as indexes:
        entries = (
            stored_entries(store, job.tenant, job.id, bench.methods.default) if is_wanted else []
        )
        for index in indexes if is_wanted else ():
            index.add(space(job.tenant, job.role), [(job.id, entries)])
            # A source that was removed meanwhile may have been swept before these were written.
            if not store.sources(job.tenant, job.documents).describe([job.id]):
                index.remove(job.tenant, [job.id])

    def save() -> Result:
        bench.catalogue.confirm(indexes)
        # The same file may have been sent twice, and the other job have got here first.
        twin = store.find(job.tenant, document, job.role, job.key)
        if twin and not job.keep:
            store.remove(job.tenant, [job.id])
        elif not twin and not is_wanted and job.role in INDEXED:
            raise SourceRemoved
        elif not twin:
            store.publish(job.tenant, job.id, identity(job.tenant, document, job.role, job.key))
        return job.found.model_copy(update={"source": twin.id if twin else job.id})

    return Outcome(next=to_retrieval(Part.unpack(claim.input)) if job.keep else None, save=save)
