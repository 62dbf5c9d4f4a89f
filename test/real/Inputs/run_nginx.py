"""Has nginx become a daemon whose workers give up root, and then reload, replace a worker and quit."""

import ctypes
import os
import re
import signal
import socket
from contextlib import suppress
from pathlib import Path

from servers import PATIENCE, Run, compare, wait_until

PR_SET_CHILD_SUBREAPER = 36
NOBODY = "65534"
WORKERS = 2
REQUESTS = 50  # to each set of workers
CONFIGURATION = """
user nobody nogroup;
worker_processes {workers};
pid pid;
error_log log notice;
events {{}}
http {{
  access_log off;
  client_body_temp_path bodies;
  server {{ listen unix:{folder}/socket; root {site}; }}
}}
"""


def configure(run: Run, site: str) -> None:
    (run.folder / site).mkdir()
    (run.folder / site / "page").write_text(f"the {site} site\n" * 1000)
    (run.folder / "nginx.conf").write_text(CONFIGURATION.format(workers=WORKERS, folder=run.folder, site=site))


def get(run: Run, path: str) -> bytes:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(PATIENCE)
        connection.connect(str(run.folder / "socket"))
        connection.sendall(f"GET {path} HTTP/1.0\r\n\r\n".encode())
        return re.sub(rb"(Date|Last-Modified|ETag): .*\n", b"", connection.makefile("rb").read())


def request_pages(run: Run) -> list[bytes]:
    pages = [get(run, "/page" if index % 10 else "/missing") for index in range(REQUESTS)]
    assert pages[0].startswith(b"HTTP/1.1 404") and pages[1].startswith(b"HTTP/1.1 200"), pages[:2]
    return pages


def workers_of(master: int) -> set[int]:
    """Those that have given up root, and are not shutting down."""
    workers = set()
    for child in Path(f"/proc/{master}/task/{master}/children").read_text().split():
        with suppress(OSError):
            if (Path(f"/proc/{child}/cmdline").read_text().strip("\0 ") == "nginx: worker process"
                    and f"Uid:\t{NOBODY}" in Path(f"/proc/{child}/status").read_text()):
                workers.add(int(child))
    return workers


def replace_workers(master: int, old: set[int]) -> set[int]:
    wait_until("the workers are new",
               lambda: len(workers := workers_of(master)) == WORKERS and not workers & old)
    return workers_of(master)


def steer(run: Run, master: int) -> list[object]:
    workers = replace_workers(master, set())
    seen: list[object] = [request_pages(run)]
    configure(run, "second")
    os.kill(master, signal.SIGHUP)
    workers = replace_workers(master, workers)
    seen.append(request_pages(run))
    os.kill(victim := workers.pop(), signal.SIGKILL)
    replace_workers(master, {victim})
    seen.append(request_pages(run))
    os.kill(master, signal.SIGQUIT)
    wait_until("nginx quits", lambda: os.waitid(os.P_PID, master, os.WEXITED | os.WNOHANG | os.WNOWAIT))
    return seen


def exercise(run: Run) -> list[object]:
    run.folder.chmod(0o755)
    configure(run, "first")
    assert run.start("-p", str(run.folder), "-c", "nginx.conf", "-e", "log").wait(PATIENCE) == 0
    pid_file = run.folder / "pid"
    wait_until("nginx is a daemon", lambda: pid_file.exists() and pid_file.read_text())
    master = int(pid_file.read_text())
    try:
        seen = steer(run, master)
    finally:
        os.killpg(master, signal.SIGKILL)
        status = os.waitpid(master, 0)[1]
    if run.is_traced:
        served = run.calls()["ngx_http_static_handler"]
        assert served == 3 * REQUESTS or (served > 0 and not run.has_every_call), served
    # A process that nginx did not start, or a worker that fails, would show here.
    endings = re.findall(r": (\D+) \d+ (exited .*)", (run.folder / "log").read_text())
    return [*seen, status, sorted(endings)]


if __name__ == "__main__":
    os.umask(0o022)
    # The daemon becomes a child of this process, which can then learn its status.
    assert ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1)) == 0
    compare(exercise)
