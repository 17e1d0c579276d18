import threading

from claimwire_bench.speed.workload import Workload, time_clients, time_each


def test_the_warm_up_is_run_and_not_counted():
    seen = []
    timing = time_each(lambda item: seen.append(item) or item, [3, 4])
    assert (seen, timing.work, len(timing.latencies)) == ([3, 3, 4], 7, 2)


def test_sixteen_clients_arrive_without_waiting_for_each_other():
    everyone, wanted = threading.Barrier(16, timeout=60), []

    def write(title, tokens):
        wanted.append(tokens)
        if len(wanted) > 1:
            everyone.wait()
        return tokens

    time_clients(
        write,
        Workload(articles=[], titles=["a"], corpus="", checkpoints="", precision="int8", stream_tokens=1),
        many=True,
    )
    assert sorted(wanted[1:]) == list(range(16, 257, 16))
