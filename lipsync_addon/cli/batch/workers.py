"""--jobs: the same command, started again as workers that are fed one job at a time through pipes.

Not `multiprocessing`, because inside Blender a worker has to be another Blender.
"""

from __future__ import annotations

import asyncio
import os
import pickle
import sys
from asyncio.subprocess import PIPE, Process
from binascii import hexlify, unhexlify
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ...notices import Notice
from .. import process
from .job import BatchJob, Result

_ANSWER = b"lipsync-result "  # tells our lines from Blender's
_LONGEST_LINE = 2**26


def serve(attempt: Callable[[BatchJob], Result]) -> int:
    """Be a worker, until the parent closes the pipe or dies."""
    with suppress(BrokenPipeError), os.fdopen(os.dup(1), "wb") as answers:
        for line in sys.stdin.buffer:
            answers.write(b"\n" + _ANSWER + _pack(attempt(pickle.loads(unhexlify(line.strip())))))
            answers.flush()
    return 0


def share_out(
    jobs: Sequence[BatchJob], command: Sequence[str], count: int, note: Callable[[Result], None]
) -> None:
    """Have `count` workers do the jobs. One that crashes fails its job and is replaced."""
    waiting = iter(jobs)

    async def feed_all() -> None:
        async with asyncio.TaskGroup() as group:
            for _ in range(count):
                group.create_task(_feed(waiting, command, note))

    try:
        asyncio.run(feed_all())
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None


async def _feed(waiting: Iterator[BatchJob], command: Sequence[str], note: Callable[[Result], None]) -> None:
    worker = None
    try:
        for job in waiting:
            worker = worker or await _start(command)
            result = await _ask(worker, job)
            if result is None:
                cause = Notice(
                    "worker-ended",
                    "its worker process ended with status {status}",
                    status=await worker.wait(),
                )
                result = Result(job, "failed", cause.about(job.input))
                worker = None
            note(result)
        if worker and worker.stdin:
            worker.stdin.close()
            await worker.communicate()
    finally:
        if worker and worker.returncode is None:
            with suppress(ProcessLookupError):
                worker.kill()  # the caller deletes what it had not finished
            await worker.communicate()


async def _start(command: Sequence[str]) -> Process:
    environment = {**os.environ, **process.ONE_THREAD, process.WORKER_VARIABLE: "1"}
    if __name__.count(".") == 3:  # not an extension: a checkout must be found from any folder
        folders = (os.environ.get("PYTHONPATH"), str(Path(__file__).parents[3]))
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, folders))
    return await asyncio.create_subprocess_exec(
        *command, stdin=PIPE, stdout=PIPE, env=environment, limit=_LONGEST_LINE
    )


async def _ask(worker: Process, job: BatchJob) -> Result | None:
    if worker.stdin and worker.stdout:
        worker.stdin.write(_pack(job))
        async for line in worker.stdout:
            if line.startswith(_ANSWER):
                return pickle.loads(unhexlify(line.removeprefix(_ANSWER).strip()))
    return None


def _pack(message: BatchJob | Result) -> bytes:
    return hexlify(pickle.dumps(message)) + b"\n"
