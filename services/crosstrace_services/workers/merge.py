"""The merge worker: the runs of all parts to the job's result."""

from crosstrace.jobs.job import Result
from crosstrace.jobs.tasks import Claim, Outcome
from crosstrace_services.workers.bench import Bench


def work(claim: Claim, bench: Bench) -> Outcome:
    job = claim.job
    parts = [Result.model_validate_json(each) for each in bench.tasks.findings(job)]
    submission = bench.store.sources(job.tenant, job.documents).describe([job.id])[job.id]
    runs = bench.method.merge((run for part in parts for run in part.runs), submission.characters)
    result = Result(unchecked=job.found.unchecked, runs=tuple(runs), searched=parts[0].searched)
    return Outcome(result=result)
