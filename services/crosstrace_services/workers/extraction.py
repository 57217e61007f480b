"""The extraction worker: uploads to recorded documents."""

from crosstrace.errors import FileError
from crosstrace.jobs.job import Result, Stage
from crosstrace.jobs.tasks import Claim, Outcome
from crosstrace.stages.extraction import extract
from crosstrace.store.store import Role
from crosstrace_services.workers.bench import Bench


def work(claim: Claim, bench: Bench) -> Outcome:
    job, (first, *others) = claim.job, bench.tasks.uploads(claim.job)
    documents = [extract(*first)]
    try:
        documents += [extract(*upload) for upload in others]
    except FileError as error:
        raise type(error)(f"in the source, {error}") from error
    if job.kind == "source" and (twin := bench.store.find(job.tenant, documents[0])):
        return Outcome(result=Result(source=twin.id))

    def save() -> None:
        for id_, document in zip(job.documents, documents, strict=True):
            role: Role = "submission" if id_ == job.id and job.kind != "source" else "reference"
            bench.store.record(job.tenant, id_, document, role, "recorded")

    return Outcome(next=(Stage.language_id, {0: b""}), save=save)
