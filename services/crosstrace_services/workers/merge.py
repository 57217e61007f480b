"""The merge worker: the runs of all parts to the job's result."""

from crosstrace.jobs.tasks import Claim, Outcome
from crosstrace.result import Result
from crosstrace.review.versions import tell_the_others
from crosstrace_services.workers.bench import Bench


def work(claim: Claim, bench: Bench) -> Outcome:
    job = claim.job
    parts = [Result.model_validate_json(each) for each in bench.tasks.findings(job)]
    characters = bench.store.sources(job.tenant, job.documents).about(job.id).characters
    runs = bench.method.merge((run for part in parts for run in part.runs), characters)
    if job.kept:
        tell_the_others(bench.store.database, job.tenant, job.kept, runs)
    found = {"runs": (*job.found.runs, *runs), "searched": parts[0].searched}
    return Outcome(result=job.found.model_copy(update=found))
