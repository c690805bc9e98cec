"""The module as a guest in someone's process."""

import os
import pty
import signal
import subprocess
import threading

import h5py
import pytest
import tdscope
from support import python_running, run_python, write_hollow

ENDLESS = "(x + 1) * (x + 2) < 0"


@pytest.fixture
def hollow(tmp_path):
    return write_hollow(tmp_path / "hollow", 1 << 38)


def test_importing_brings_in_neither_torch_nor_qt():
    run_python("""
        import sys, tdscope
        assert not {"torch", "numpy", "tensordict", "IPython"} & set(sys.modules)
        assert "libQt" not in open("/proc/self/maps").read()
    """)


@pytest.mark.parametrize("first", ["tdscope", "others"])
def test_it_works_beside_pyqt_h5py_and_torch(first):
    with h5py.File("three.h5", "w") as file:
        file.create_dataset("x", data=[1.0, 2.0, 6.0], compression="gzip")
    ours = """
        import tdscope
        assert tdscope.open("three.h5").stats("x").mean == 3
        tdscope.show("three.h5").screenshot("three.png")
    """
    others = """
        import h5py, torch
        from PyQt5.QtWidgets import QApplication
        application = QApplication(["test", "-platform", "offscreen"])
        assert "6." in str(torch.tensor(h5py.File("three.h5")["x"][:]))
    """
    run_python("\n".join([ours, others, ours] if first == "tdscope" else [others, ours]))


def test_a_call_shows_progress_lets_other_threads_run_and_stops_on_ctrl_c(hollow):
    source = f"""
        import signal, sys, threading, tdscope
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs start with it ignored
        signal.alarm(120)
        threading.Timer(0.3, print, ["another thread ran"], {{"file": sys.stderr}}).start()
        data = tdscope.open(sys.argv[1])
        try:
            data.find({ENDLESS!r})
        except KeyboardInterrupt:
            sys.exit(0 if data["x"][5].item() == 0 else 1)
    """
    ours, theirs = pty.openpty()
    with subprocess.Popen(python_running(source, hollow), stderr=theirs) as child:
        os.close(theirs)
        seen = b""
        while b"Searching [" not in seen or b"another thread ran" not in seen:
            seen += os.read(ours, 1000)
        child.send_signal(signal.SIGINT)
        assert child.wait(60) == 0
    os.close(ours)


def test_exiting_during_a_daemon_threads_call_is_clean(hollow):
    source = f"""
        import sys, threading, time, tdscope
        threading.Thread(target=tdscope.open(sys.argv[1]).find, args=[{ENDLESS!r}], daemon=True).start()
        while not any(frame.f_code.co_name == "run" and "tdscope" in frame.f_code.co_filename
                      for frame in sys._current_frames().values()):
            pass
        start = time.process_time() - time.thread_time()
        while time.process_time() - time.thread_time() < start + 0.1:  # until the scan is well under way
            pass
    """
    assert run_python(source, hollow).stderr == ""


def status_of_fork(check):
    if (child := os.fork()) == 0:
        try:
            signal.alarm(60)
            os._exit(0 if check() else 1)
        finally:
            os._exit(2)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_fork_while_another_thread_scans_can_scan_too(pendulum):
    expected = pendulum.stats("pixels").mean
    stop = threading.Event()

    def scan():
        while not stop.is_set():
            tdscope.open(pendulum.path).stats()

    scanner = threading.Thread(target=scan)
    scanner.start()
    try:
        for _ in range(10):
            assert status_of_fork(lambda: tdscope.open(pendulum.path).stats("pixels").mean == expected) == 0
    finally:
        stop.set()
        scanner.join()


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forks_child_leaves_its_parents_shared_memory_alone(data):
    held = [data.to("shm").dataset]
    assert status_of_fork(lambda: held.clear() is None) == 0
    assert held[0].stats("row").max == 19


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_remote_dataset_answers_as_a_local_one_also_after_a_fork(data, steps, far):
    remote = tdscope.open(f"far:{data.path}")
    assert (remote.stats(), remote.episodes(), remote.top("row")) == (data.stats(), data.episodes(), data.top("row"))
    assert (remote[3:9].to_tensordict() == steps[3:9]).all()
    assert (next(remote.sampler(8, seed=1)) == next(data.sampler(8, seed=1))).all()
    assert remote.save("~/there").path == f"far:{far}/home/there"
    assert data.diff(remote.save("here.tdz", download=True).dataset) == []
    with pytest.raises(FileNotFoundError):
        tdscope.open("far:/nowhere")
    assert status_of_fork(lambda: remote.stats("row").max == 19) == 0
    assert remote.stats("row").max == 19


def test_a_logins_prompt_is_asked_in_python(data, far, monkeypatch):
    (far / "login").write_text('[ "$("$SSH_ASKPASS" "far password: ")" = sesame ] && exec "$@"')
    monkeypatch.setenv("TDSCOPE_SSH", f"sh {far}/login {os.environ['TDSCOPE_SSH']}")
    asked = []
    monkeypatch.setattr(tdscope._runtime, "ask_user", lambda kind, text: asked.append(kind) or "sesame")
    assert tdscope.open(f"far:{data.path}").batch_size == (20,)
    assert asked == ["secret"]


@pytest.mark.parametrize("enabled", ["before", "between", "never"])
def test_a_truncated_file_is_an_error_and_never_reads_as_zeros(enabled):
    done = run_python(
        """
        import faulthandler, os, sys, numpy, tdscope
        sys.modules["tensordict"] = None
        if sys.argv[1] == "before":
            faulthandler.enable()
        numpy.save("ones.npy", numpy.ones((1 << 16, 8)))
        data = tdscope.open("ones.npy")
        sampler, handed = data.sampler(256), numpy.asarray(data["ones"])
        if sys.argv[1] == "between":
            faulthandler.enable()
        os.truncate("ones.npy", 4096)
        for read in (lambda: next(sampler), lambda: data.stats("ones"), lambda: numpy.asarray(data["ones"][::-1])):
            try:
                read()
            except tdscope.Error as error:
                assert "ones.npy" in str(error) and "truncated" in str(error), error
            else:
                sys.exit("it was read")
        print("no call crashed", flush=True)
        print(handed[-1, 0])
        """,
        enabled,
        status=-signal.SIGBUS,
    )
    assert done.stdout == "no call crashed\n"
    assert "ones.npy: was truncated" in done.stderr.splitlines()[0]


@pytest.mark.parametrize("early", [False, True])
@pytest.mark.parametrize("disabled", [False, True])
def test_a_fault_that_is_not_ours_still_ends_the_process(pendulum, early, disabled):
    done = run_python(
        f"""
        import faulthandler, mmap, resource, sys, tdscope
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        {early} and faulthandler.enable()
        data = tdscope.open(sys.argv[1])
        faulthandler.enable()
        data.stats("action")
        {disabled} and faulthandler.disable()
        with open("own", "w+b") as file:
            file.truncate(8192)
            pages = mmap.mmap(file.fileno(), 0)
            file.truncate(0)
            pages[5000]
        """,
        pendulum.path,
        status=-signal.SIGBUS,
    )
    assert done.stderr.count("Bus error") == (0 if disabled else 1)
