"""Times a feature on a tiny input, a usual one and one ten times larger, and checks how it grows."""

from collections.abc import Callable, Mapping

from harness import Bench, Job, race

# Ten times the work, with room for noise, a sort and caches that no longer hold it.
MOST_GROWTH = 14


def check_growth(bench: Bench, unit: str, tiny: int, usual: int,
                 jobs_for: Callable[[int], Mapping[str, Job]]) -> None:
    """`jobs_for` prepares an input of that many units, and names the jobs to time on it."""
    sizes = [tiny, usual, 10 * usual]
    jobs = [jobs_for(size) for size in sizes]
    print(f"{' / '.join(f'{size:,}' for size in sizes)} {unit}", flush=True)
    for name in jobs[0]:
        sized = {str(size): each[name] for size, each in zip(sizes, jobs)}
        costs = list(race(sized, bench.repeats).values())
        times = " / ".join(f"{cost.wall * 1000:,.1f}" for cost in costs)
        memory = " / ".join(f"{cost.peak_kib / 1024:,.0f}" for cost in costs)
        growth = max(costs[2].wall / costs[1].wall, costs[2].peak_kib / costs[1].peak_kib)
        bench.targets.at_most(f"{name}: {times} ms, {memory} MiB; growth", growth, MOST_GROWTH)
