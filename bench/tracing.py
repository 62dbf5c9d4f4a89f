"""What the benchmarks of the recorder share."""

import json
from pathlib import Path
from typing import Any

from harness import Bench, Job, Words, emptier, run


def traced(bench: Bench, name: str, command: Words, options: str = "") -> Job:
    """A job that records into a folder of its own, which it empties first."""
    folder = bench.scratch / f"{name}.traces"
    return Job(command, {"WEFT": f"trace:{options}" if options else "trace"}, folder, emptier(folder))


def folder_of(job: Job) -> Path:
    assert job.cwd
    return job.cwd


def run_job(job: Job) -> str:
    if job.before:
        job.before()
    return run(job.command, job.env, job.cwd)


def report_rows(bench: Bench, job: Job) -> list[dict[str, Any]]:
    """The report on the job's latest run."""
    report = json.loads(run([bench.prefix / "bin/trace-dump", "report", "--format=json", folder_of(job)]))
    assert report["lost_events"] == 0
    rows: list[dict[str, Any]] = report["functions"]
    return rows


def recorded_calls(bench: Bench, job: Job) -> int:
    return sum(int(row["calls"]) for row in report_rows(bench, job))


def trace_bytes(job: Job) -> int:
    return sum(path.stat().st_size for path in folder_of(job).iterdir())
