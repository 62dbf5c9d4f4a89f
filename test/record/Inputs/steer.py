"""Steers ./server from outside, and checks what each step recorded."""

import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path


class Server:
    def __init__(self, setting, program="./server"):
        self.process = subprocess.Popen([program], env={**os.environ, "WEFT": setting}, bufsize=0,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.send()

    def send(self, command=b"."):
        self.process.stdin.write(command)
        self.pid = int(self.process.stdout.readline())

    def ctl(self, *words, status=0):
        done = subprocess.run(["weft", "ctl", str(self.pid), *words], capture_output=True, text=True)
        assert done.returncode == status, done
        return done.stdout + done.stderr

    def await_status(self, start):
        while not self.ctl("status").startswith(start):
            time.sleep(0.01)

    def stop(self):
        self.process.stdin.close()
        assert self.process.wait() == 0


def calls(path):
    report = json.loads(subprocess.check_output(["trace-dump", "report", "--format=json", path]))
    return {row["name"]: row["calls"] for row in report["functions"] if row["calls"]}


def await_file(pattern):
    while not (found := list(Path().glob(pattern))):
        time.sleep(0.01)
    return found[0]


def test_on_rescope_and_off():
    server = Server("control")
    assert "not tracing" in server.ctl("status") and not list(Path().glob("*.weft"))
    assert "tracing red into" in server.ctl("on", "red")
    server.send()
    assert "nearest: blue" in server.ctl("on", "bleu", status=2)
    server.send()
    Path("some.rules").write_text("blue\n")
    server.ctl("on", "@some.rules")
    server.send()
    server.ctl("off")
    server.send()
    trace = server.ctl("snapshot").strip()
    assert calls(trace) == {"red": 2, "blue": 1}
    assert "ring= was fixed when" in server.ctl("on", "ring=1M", status=2)
    server.stop()
    assert calls(trace) == {"red": 2, "blue": 1}
    assert "no such process" in server.ctl("status", status=2)


def test_the_first_on_says_how_to_record_and_any_on_says_what():
    server = Server("control;trace:start=off,max-text=9,ring=2M", "./exact-server")
    assert "nearest: red" in server.ctl("on", "rde,dir=mistake", status=2)
    assert not Path("mistake").exists()
    server.ctl("on", "red,ring=1M,dir=late")
    server.send(b"a")
    server.ctl("on", "values=all")
    server.send(b"b")
    server.ctl("on", "red,blue,ring=1M")
    server.send(b"c")
    server.ctl("on", "all,under=blue,values=blue")
    server.send(b"d")
    assert "dir= was fixed when" in server.ctl("on", "dir=other", status=2)
    server.stop()
    replay = subprocess.check_output(["trace-dump", "replay", "--bare", "late"], text=True)
    assert replay.split() == ["red()", "red(command='b')", "red()", "blue()", "blue(command='d')"], replay
    assert "red,ring=1M,dir=" in subprocess.check_output(["trace-dump", "info", "late"], text=True)


def test_signals_in_a_forked_child():
    server = Server("control:signal=USR2,snapshot=SIGUSR1;trace:red,start=off,ring=1M,dir=rings")
    server.send(b"f")
    os.kill(server.pid, signal.SIGUSR2)
    server.await_status("tracing red")
    server.send()
    os.kill(server.pid, signal.SIGUSR1)
    await_file("rings/*.snapshot-1.weft")
    server.send()
    os.kill(server.pid, signal.SIGUSR2)
    await_file("rings/*.snapshot-2.weft")
    server.send()
    assert calls(server.ctl("snapshot").strip()) == {"red": 2}
    server.stop()
    assert [calls(await_file(f"rings/*.snapshot-{n}.weft")) for n in (1, 2)] == [{"red": 1}, {"red": 2}]


def test_a_process_that_does_not_listen():
    server = Server("")
    assert "start the woven program with WEFT=control" in server.ctl("on", status=2)
    server.stop()


def test_another_user_is_refused():
    server = Server("control")
    tool = shutil.which("weft")
    with open(tool, "rb") as opened:
        refused = subprocess.run([f"/proc/self/fd/{opened.fileno()}", "ctl", str(server.pid), "on"], user=65534,
                                 pass_fds=[opened.fileno()], capture_output=True, text=True)
    assert refused.returncode == 2 and "belongs to another user" in refused.stderr, refused
    assert "not tracing" in server.ctl("status")
    server.stop()


test_on_rescope_and_off()
test_the_first_on_says_how_to_record_and_any_on_says_what()
test_signals_in_a_forked_child()
test_a_process_that_does_not_listen()
if os.geteuid() == 0:
    test_another_user_is_refused()
