import threading

import pytest

from yomp._runtime.threads import ThreadPool


def test_outcomes_come_in_order_from_several_threads():
    meeting = threading.Barrier(3)

    def job(number):
        meeting.wait(30)
        return number, threading.get_ident()

    numbers, threads = zip(*ThreadPool(3).map(job, range(9)), strict=True)
    assert (numbers, len(set(threads))) == (tuple(range(9)), 3)


@pytest.mark.parametrize("on_caller", [True, False])
def test_a_failure_stops_the_other_jobs_and_is_raised(on_caller):
    meeting, caller = threading.Barrier(2), threading.current_thread()

    def job(pool):
        meeting.wait(30)
        if (threading.current_thread() is caller) == on_caller:
            raise ZeroDivisionError
        while True:
            pool.report("", 0)

    with pytest.raises(ZeroDivisionError):
        ThreadPool(2).run("", [job, job])
