"""Usage: overload.py HTTP_SERVICE SECONDS

Starts the service on loopback and sends it twice what it can serve. Requests go out on a schedule,
whatever has become of the earlier ones, and latency counts from that schedule. wrk cannot do this:
each of its connections waits for its answer, so it slows down with the server.
"""

import asyncio
import collections
import os
import re
import resource
import subprocess
import sys
import time

QUEUE = 1000
WORKERS = min(2, len(os.sched_getaffinity(0)))  # few, so that one client can outrun them anywhere
PATH, EXPECTED = "/primes/200000", b'"primes":17984,'
PATIENCE = 60  # seconds, after which a request counts as unanswered

Result = collections.namedtuple("Result", "outcome due latency")


class Client:
    """Opens a connection whenever all that it has are waiting for answers."""

    def __init__(self, port):
        self.port = port
        self.idle = collections.deque()

    async def connect(self):
        self.idle.append(await asyncio.open_connection("127.0.0.1", self.port))

    async def get(self, path):
        if not self.idle:
            await self.connect()
        reader, writer = self.idle.popleft()
        writer.write(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        header = await reader.readuntil(b"\r\n\r\n")
        body = await reader.readexactly(int(re.search(rb"Content-Length: (\d+)", header)[1]))
        self.idle.append((reader, writer))
        return int(header.split()[1]), body

    async def compute(self, due):
        try:
            status, body = await asyncio.wait_for(self.get(PATH), PATIENCE)
        except (OSError, EOFError, asyncio.TimeoutError):
            status, body = None, b""
        served = status == 200 and EXPECTED in body
        outcome = "served" if served else "refused" if status == 503 else "lost"
        return Result(outcome, due, time.monotonic() - due)

    async def ended(self):
        """The compute pool's counts of completed and of rejected submissions."""
        _, page = await self.get("/metrics")
        counts = dict(re.findall(r'pool="compute",outcome="(\w+)"} (\d+)', page.decode()))
        return collections.Counter(served=int(counts["completed"]), refused=int(counts["rejected"]))


async def measure_capacity(client):
    """Requests a second, when the workers always have work and the queue is never full."""
    start = time.monotonic()

    async def keep_asking():
        served = 0
        while time.monotonic() < start + 1:
            served += (await client.compute(start)).outcome == "served"
        return served

    served = await asyncio.gather(*(keep_asking() for _ in range(8 * WORKERS)))
    return sum(served) / (time.monotonic() - start)


def resident_mib(pid):
    with open(f"/proc/{pid}/statm") as pages:
        return int(pages.read().split()[1]) * resource.getpagesize() / 2**20


async def offer(client, rate, seconds, pid):
    """Returns every request's result, the rate achieved, and the service's memory at each."""
    results, memory, pending = [], [], set()

    def collect(request):
        pending.remove(request)
        results.append(request.result())

    start = time.monotonic()
    count = round(rate * seconds)
    for i in range(count):
        due = start + i / rate
        if due > time.monotonic():
            await asyncio.sleep(due - time.monotonic())
        request = asyncio.create_task(client.compute(due))
        request.add_done_callback(collect)
        pending.add(request)
        memory.append(resident_mib(pid))
    achieved = count / (time.monotonic() - start)
    while pending:
        await asyncio.wait(pending)
    return results, achieved, memory


def latencies(results, outcome):
    """The median, the 99th percentile and the longest."""
    times = sorted(one.latency for one in results if one.outcome == outcome) or [float("nan")]
    return times[len(times) // 2], times[len(times) * 99 // 100], times[-1]


async def experiment(port, pid, seconds):
    """Returns a list of (whether it holds, the figures)."""
    client = Client(port)
    capacity = max([await measure_capacity(client) for _ in range(5)])  # noise only lowers it
    queue_time = QUEUE / capacity  # to fill it at twice the capacity, and to get through it
    warm_up = 2 * queue_time
    print(f"Capacity: {capacity:.0f} requests/s on {WORKERS} workers. Sending twice that for "
          f"{warm_up:.1f} s to fill the queue, and then for {seconds} s.", flush=True)

    # Each costs the service memory, so there are enough for any burst before that is measured.
    while len(client.idle) < QUEUE + QUEUE // 2:
        await client.connect()

    before = await client.ended()
    results, rate, memory = await offer(client, 2 * capacity, warm_up + seconds, pid)
    counted = await client.ended() - before

    seen = collections.Counter(one.outcome for one in results)
    first = round(2 * capacity * warm_up)
    results, memory = sorted(results, key=lambda one: one.due)[first:], memory[first:]
    shed = sum(one.outcome == "refused" for one in results) / len(results)
    early, late = max(memory[:len(memory) // 4 + 1]), max(memory[len(memory) * 3 // 4:])
    served, refused = latencies(results, "served"), latencies(results, "refused")
    return [
        (rate >= 1.9 * capacity and shed >= 0.4,
         f"overloaded: {rate:.0f} requests/s, {rate / capacity:.2f} times the capacity; "
         f"{shed:.0%} of them refused"),
        (seen["lost"] == 0,
         f"all answered, warm-up included: {seen['served']} served, "
         f"{seen['refused']} refused with 503, {seen['lost']} unanswered or wrong"),
        (counted == seen,
         f"the pool's counters agree: {counted['served']} completed, "
         f"{counted['refused']} rejected"),
        (served[2] <= 1.5 * queue_time,
         "bounded latency: median {:.2f} s, p99 {:.2f} s, longest {:.2f} s; the limit is {:.2f} s, "
         "1.5 times a full queue's work".format(*served, 1.5 * queue_time)),
        (refused[1] <= queue_time / 10,
         "prompt refusals: median {:.1f} ms, p99 {:.1f} ms, longest {:.1f} ms".format(
             *(1000 * time for time in refused))),
        (late <= 1.05 * early,
         f"flat memory: at most {early:.1f} MiB in the first quarter, {late:.1f} MiB in the last; "
         "5% more is allowed"),
    ]


def main(program, seconds):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    flags = ["--port=0", f"--workers={WORKERS}", f"--queue={QUEUE}", "--client-timeout=600"]
    with subprocess.Popen([program, *flags], stdout=subprocess.PIPE, text=True) as service:
        try:
            port = int(service.stdout.readline().rpartition(":")[2])
            checks = asyncio.run(experiment(port, service.pid, int(seconds)))
        finally:
            service.terminate()
        checks.append((service.wait() == 0, f"clean stop: exit status {service.returncode}"))
    for holds, figures in checks:
        print("ok    " if holds else "FAILED", figures)
    return 0 if all(holds for holds, _ in checks) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 3 else __doc__)
