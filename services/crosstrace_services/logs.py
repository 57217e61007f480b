"""Logs as JSON lines. They carry ids, and never a document's text or name."""

import json
import logging
import traceback
from datetime import UTC, datetime

_FIELDS = ("job", "stage", "part", "attempt", "code", "seconds", "route", "status", "count")


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        entry |= {name: vars(record)[name] for name in _FIELDS if name in vars(record)}
        if record.exc_info and record.exc_info[0]:
            # An exception's message may quote the text that caused it, so only its place is kept.
            kind, _, trace = record.exc_info
            frames = traceback.walk_tb(trace)
            entry["error"] = kind.__name__
            entry["trace"] = " > ".join(f"{f.f_code.co_filename}:{line}" for f, line in frames)
        return json.dumps(entry, default=str)


def log_as_json() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for ours in "crosstrace", "crosstrace_services":
        logging.getLogger(ours).setLevel(logging.INFO)
    # This one logs the bodies of failed requests.
    logging.getLogger("opensearch").setLevel(logging.CRITICAL)
