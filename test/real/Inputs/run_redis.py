"""Has Redis serve, save in children and shut down, and then load its data again and crash."""

import re
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from servers import PATIENCE, Run, compare, wait_until

KEYS = 2000
COMMANDS = [
    ["HSET", "hash", "field", "value"],
    ["ZADD", "ranks", "2", "b", "1", "a"],
    ["ZRANGE", "ranks", "0", "-1", "WITHSCORES"],
    ["INCR", "hash"],
    # Lua leaves Redis's own functions by long jumps.
    ["EVAL", "return {pcall(redis.call, 'INCR', 'hash'), redis.call('GET', 'key:7')}", "0"],
    ["EVAL", "return redis.call('NOTHING')", "0"],
    # A thread frees this.
    ["SADD", "set", *(f"member:{index}" for index in range(200))],
    ["UNLINK", "set"],
    ["DEBUG", "DIGEST"],
]


class Client:
    def __init__(self, connection: socket.socket) -> None:
        self.stream = connection.makefile("rwb")

    def send(self, *words: str) -> None:
        self.stream.write(f"*{len(words)}\r\n".encode())
        self.stream.write("".join(f"${len(word)}\r\n{word}\r\n" for word in words).encode())
        self.stream.flush()

    def receive(self) -> object:
        line = self.stream.readline().decode().strip()
        assert line, "Redis has closed the connection"
        if line[0] == "*":
            return [self.receive() for _ in range(int(line[1:]))]
        return self.stream.read(int(line[1:]) + 2).decode() if re.match(r"\$\d", line) else line

    def ask(self, *words: str) -> object:
        self.send(*words)
        return self.receive()

    def in_background(self, command: str) -> list[object]:
        answer = self.ask(command)
        wait_until(f"{command} ends", lambda: "in_progress:1" not in str(self.ask("INFO", "persistence")))
        return [answer, re.findall(r"\w+_status:\w+", str(self.ask("INFO", "persistence")))]


@contextmanager
def serving(run: Run) -> Iterator[tuple["subprocess.Popen[bytes]", Client]]:
    log = run.folder / "log"
    log.write_text("")
    server = run.start("--port", "0", "--unixsocket", "socket", "--logfile", "log", "--save", "",
                       "--enable-debug-command", "yes")
    try:
        wait_until("Redis is ready", lambda: "ready to accept connections" in log.read_text())
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(PATIENCE)
            connection.connect(str(run.folder / "socket"))
            yield server, Client(connection)
    finally:
        server.kill()
        server.wait()


def serve(run: Run) -> list[object]:
    with serving(run) as (server, client):
        seen: list[object] = [[client.ask("SET", f"key:{index}", str(index)) for index in range(KEYS)]]
        seen += [client.ask(*command) for command in COMMANDS]
        seen += [client.in_background("BGSAVE"), client.in_background("BGREWRITEAOF")]
        client.send("SHUTDOWN", "NOSAVE")
        seen.append(server.wait(PATIENCE))
    if run.is_traced:
        calls = run.calls()
        assert calls["rdbSaveKeyValuePair"] > 0, "the children's calls are missing"
        assert not run.has_every_call or calls["setCommand"] == KEYS, calls["setCommand"]
    return seen


def crash(run: Run) -> list[object]:
    with serving(run) as (server, client):
        digest = client.ask("DEBUG", "DIGEST")
        client.send("DEBUG", "SEGFAULT")
        status = server.wait(PATIENCE)
    report = (run.folder / "log").read_text(errors="replace")
    for part in "debugCommand", "Fast memory test PASSED", "REDIS BUG REPORT END":
        assert part in report, f"the crash report lacks '{part}'"
    if run.is_traced:
        run.calls()
        assert re.search(r"\bdebugCommand\b", run.dump("stack")), run.dump("stack")
    return [digest, status, re.findall(r"^------ (.*) ------", report, re.MULTILINE)]


if __name__ == "__main__":
    compare(lambda run: serve(run) + crash(run))
