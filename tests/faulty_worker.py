"""A real worker with one fault: python faulty_worker.py STAGE FAULT FOLDER

It tells the test that the fault has come by making a file named after the stage in the folder.
"""

import os
import signal
import sys
import time
from pathlib import Path

from opensearchpy import OpenSearch

from crosstrace import Settings
from crosstrace.indexes.opensearch_index import OpenSearchIndex
from crosstrace.jobs.job import Stage
from crosstrace_services.workers.process import run_worker

stage, fault, folder = sys.argv[1:]
reached, resume = Path(folder, stage), Path(folder, "resume")
real_msearch, real_add = OpenSearch.msearch, OpenSearchIndex.add


def pause():
    reached.touch()
    while not resume.exists():
        time.sleep(0.1)


def work(claim, bench):
    from crosstrace_services.workers.runner import WORK

    outcome = WORK[stage](claim, bench)
    if claim.job.name == f"{stage}.txt" and fault == "hang":
        pause()
    if claim.job.name == "poison.txt" and fault == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    return outcome


def msearch_with_one_bad_item(self, *, body, **options):
    if not reached.exists() and "docvalue_fields" in body[1]:
        reached.touch()
        # The server fails this item alone, inside an answer of 200.
        body[9] = body[9] | {"sort": ["no_such_field"]}
    return real_msearch(self, body=body, **options)


def late_add(self, *arguments):
    pause()
    real_add(self, *arguments)


if fault == "bad-item":
    OpenSearch.msearch = msearch_with_one_bad_item
if fault == "late":
    OpenSearchIndex.add = late_add
run_worker(Stage(stage), Settings(), {stage: work})
