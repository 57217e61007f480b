"""The merge worker: the runs of all parts to the job's result."""

from crosstrace.jobs.tasks import Claim, Outcome
from crosstrace.own_indexes import doubts
from crosstrace.result import Result
from crosstrace.review.versions import tell_the_others
from crosstrace_services.workers.bench import Bench


def work(claim: Claim, bench: Bench) -> Outcome:
    job, method = claim.job, bench.methods[claim.job.method]
    parts = [Result.model_validate_json(each) for each in bench.tasks.findings(job)]
    characters = bench.store.sources(job.tenant, job.documents).about(job.id).characters
    is_pair = job.kind == "comparison"
    runs = method.merge((run for part in parts for run in part.runs), characters, is_pair)
    if job.kept:
        tell_the_others(bench.store.database, job.tenant, job.kept, runs)
    unread = doubts(bench.store, job.tenant, method, characters) if job.kind == "check" else ()
    found = {
        "runs": (*job.found.runs, *runs),
        "searched": parts[0].searched,
        "unchecked": job.found.unchecked + unread,
    }
    return Outcome(result=job.found.model_copy(update=found))
