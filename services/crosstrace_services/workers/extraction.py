"""The extraction worker: uploads to recorded documents."""

from crosstrace.documents import Role
from crosstrace.errors import FileError
from crosstrace.jobs.job import Stage
from crosstrace.jobs.tasks import Claim, Outcome
from crosstrace.result import Result
from crosstrace.stages.extraction import extract, extract_file
from crosstrace_services.workers.bench import Bench


def work(claim: Claim, bench: Bench) -> Outcome:
    job, (first, *others) = claim.job, bench.tasks.uploads(claim.job)
    if job.kind == "source" and (twin := bench.store.find(job.tenant, first, job.role)):
        bench.store.relabel(job.tenant, twin, job.label)
        unread = bench.store.sources(job.tenant).layout(twin.id).unread
        return Outcome(result=Result(source=twin.id, unchecked=unread))
    documents = [extract_file(first, bench.allowance)]
    try:
        documents += [extract(file.name, file.data, bench.allowance) for file in others]
    except FileError as error:
        raise type(error)(f"in the source, {error}") from error

    def save() -> None:
        for id_, document in zip(job.documents, documents, strict=True):
            role: Role = job.role if id_ == job.id else "reference"
            bench.store.record(job.tenant, id_, document, role, "recorded")

    return Outcome(next=(Stage.language_id, {0: b""}), save=save)
