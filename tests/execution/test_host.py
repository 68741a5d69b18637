"""kbkit inside another program, and as a process of its own."""

import gc
import subprocess
import sys
import threading
from textwrap import dedent

import pytest

from kbkit.execution.collector import uncollected


def python(tmp_path, program):
    (tmp_path / "program.py").write_text(dedent(program))
    command = [sys.executable, "program.py"]
    return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)


@pytest.mark.parametrize("collecting", [True, False])
def test_the_collector_is_left_as_it_was_by_pauses_that_overlap(collecting):
    entered, may_leave = threading.Event(), threading.Event()

    def pause():
        with uncollected():
            entered.set()
            may_leave.wait()

    other = threading.Thread(target=pause)
    (gc.enable if collecting else gc.disable)()
    try:
        with pytest.raises(KeyError), uncollected():
            other.start()
            entered.wait()
            raise KeyError
        assert gc.isenabled() == collecting
    finally:
        may_leave.set()
        other.join()
        afterwards = gc.isenabled()
        gc.enable()
    assert afterwards == collecting


@pytest.mark.parametrize("method", ["spawn", "forkserver"])
def test_workers_start_inside_a_multiprocessing_pool(tmp_path, method):
    done = python(
        tmp_path,
        f"""
        import multiprocessing, os
        from contextlib import closing
        from kbkit.execution.pool import LocalPool

        def job():
            with closing(LocalPool(2)) as pool:
                parents = set(pool.run(lambda task: os.getppid(), range(4)))
            return parents == {{os.getpid()}}, multiprocessing.current_process().daemon

        if __name__ == "__main__":
            with multiprocessing.get_context("{method}").Pool(1) as pool:
                print(pool.apply(job))
        """,
    )
    assert (done.stdout, done.stderr) == ("(True, True)\n", "")


@pytest.mark.parametrize(("words", "status"), [("recipes", 0), ("info gone", 1), ("nonsense", 2)])
def test_the_command_runs_exit_handlers_and_keeps_its_output_and_status(tmp_path, words, status):
    done = python(
        tmp_path,
        f"""
        import atexit, sys
        from kbkit.cli import main

        class Watcher:
            def __del__(self):
                print("torn down")

        def watched(**settings):
            atexit.register(print, "handled", end="")
            command(**settings)

        watcher, command, main.main = Watcher(), main.main, watched
        sys.argv[1:] = {words.split()}
        main.run()
        """,
    )
    assert done.returncode == status and done.stdout.endswith("handled")


def test_with_two_openmp_runtimes_faiss_follows_torch_and_has_one_thread(tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    done = python(
        tmp_path,
        """
        import os, sys
        from kbkit.execution import openmp

        openmp._HAS_TWO_RUNTIMES = True
        threads, loaded = openmp.load_faiss().omp_get_max_threads(), list(sys.modules)
        in_order = loaded.index("torch") < loaded.index("faiss")
        print(threads, in_order, os.environ["KMP_DUPLICATE_LIB_OK"])
        """,
    )
    assert done.stdout == "1 True TRUE\n", done.stderr
