"""The window in a cell of a real JupyterLab."""

import base64
import io
import json
import queue
import time
from pathlib import Path

import pytest
from jupyter_lab import Notebook, running_browser, running_lab, write_notebook
from PIL import Image, ImageChops
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from support import is_running, open_files, wait_until
from tdscope._window import Window

# Places in the window, whose rows of the tree are 24 pixels apart.
OBSERVATION, ACTION, REWARD = (97, 169), (90, 193), (97, 289)
FILTER, DATASET_MENU, CREATE_LIKE, PLOT = (150, 73), (62, 11), (270, 37), (700, 250)
TREE_AREA, PLOT_AREA, MENU_AREA = (0, 110, 330, 500), (400, 180, 1000, 330), (60, 25, 300, 55)
ORANGE = 200, 150, 100  # redder than the first, and less green and blue than the others


def differ(first, second, area):
    """By more than JPEG would."""
    return ImageChops.difference(first.crop(area), second.crop(area)).convert("L").getextrema()[1] > 60


def has_orange(picture):
    colours = picture.crop(PLOT_AREA).getcolors(1 << 24)
    return sum(n for n, (r, g, b) in colours if r > ORANGE[0] and 80 < g < ORANGE[1] and b < ORANGE[2]) > 100


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    with running_lab(folder) as address:
        yield folder, address


def opened(lab, browser, name, *cells):
    folder, address = lab
    write_notebook(folder / f"{name}.ipynb", *cells)
    notebook = Notebook(browser, address.format(name))
    notebook.run_cell(0)
    notebook.wait_for_window()
    return notebook


def showing(path):
    return (
        f"import tdscope\nview = tdscope.show({path!r}, select='step_count')\n"
        "_ = open('window.pid', 'w').write(str(view._screen._window._process.pid))"
    )


def test_the_window_is_live_in_a_cell(lab, pendulum):
    with running_browser() as browser:
        notebook = opened(lab, browser, "live", showing(pendulum.path), "view.close()")

        def changes(area, action, *arguments):
            before = notebook.settled(0.3)
            action(*arguments)
            wait_until(lambda: differ(before, notebook.picture(), area))
            return before

        def returns_to(picture, area):
            wait_until(lambda: not differ(picture, notebook.picture(), area))

        changes(PLOT_AREA, notebook.click, *REWARD)

        assert not has_orange(notebook.settled())
        notebook.drag(ACTION, PLOT)
        wait_until(lambda: has_orange(notebook.picture()))

        changes((110, 180, 300, 240), lambda: notebook.pointer_at(*OBSERVATION).pause(0.2).perform())
        before = changes(PLOT_AREA, notebook.click, *CREATE_LIKE)
        notebook.type(Keys.ESCAPE)
        returns_to(before, PLOT_AREA)
        before = changes(MENU_AREA, notebook.click, *DATASET_MENU)
        notebook.type(Keys.ESCAPE, Keys.ESCAPE)
        returns_to(before, (60, 60, 300, 90))

        changes(PLOT_AREA, notebook.click, *OBSERVATION)
        changes(PLOT_AREA, notebook.type, Keys.ARROW_DOWN)
        notebook.press_with_control("c")
        wait_until(lambda: notebook.clipboard() == "action")
        notebook.click(*FILTER)
        changes(TREE_AREA, notebook.press_with_control, "v")
        notebook.type("dd")  # in JupyterLab's hands, that would delete the cell
        notebook.press_with_control("a")
        notebook.press_with_control("c")
        wait_until(lambda: notebook.clipboard() == "actiondd")

        width = notebook.picture().width
        notebook.command("application:toggle-left-area")
        wait_until(lambda: notebook.picture().width > width)
        last = notebook.settled()

        window = int((lab[0] / "window.pid").read_text())
        assert tcp_sockets().isdisjoint(name for name, _ in open_files(window))
        notebook.run_cell(1)
        wait_until(
            lambda: not is_running(window) and browser.find_element(By.CSS_SELECTOR, "img[alt=tdscope]").is_displayed()
        )

        def saved_picture():
            notebook.command("docmanager:save")
            outputs = json.loads((lab[0] / "live.ipynb").read_text())["cells"][0]["outputs"]
            return Image.open(io.BytesIO(base64.b64decode(outputs[-1]["data"]["image/png"]))).convert("RGB")

        wait_until(lambda: not differ(saved_picture(), last, (0, 0, *last.size)))


def tcp_sockets():
    tables = [path.read_text().splitlines()[1:] for path in Path("/proc/net").glob("tcp*")]
    return {f"socket:[{line.split()[9]}]" for table in tables for line in table}


def test_a_dense_screen_gets_its_pixels_and_running_the_cell_again_frees_its_window(lab):
    source = "import numpy, tdscope\nview = tdscope.show({'x': numpy.arange(99.0)})"
    count = "_ = open('count', 'w').write(str(len(tdscope._window._running)))"
    with running_browser(scale=2) as browser:
        notebook = opened(lab, browser, "dense", source, count)
        wait_until(lambda: notebook.picture().width == 2 * notebook.of_canvas("canvas.clientWidth"))
        before = notebook.settled()
        notebook.click(70, 145)
        wait_until(lambda: differ(before, notebook.picture(), (1400, 440, 2000, 660)))

        notebook.run_cell(0)
        notebook.run_cell(1)
        assert wait_until(lambda: (lab[0] / "count").exists() and (lab[0] / "count").read_text()) == "1"


def test_a_cell_that_updates_in_a_loop_keeps_the_picture_moving(lab):
    source = "import numpy, time, tdscope\nx = numpy.zeros(99)\nview = tdscope.show(x, select='tensor')"
    loop = "while True:\n    x[:] = numpy.random.rand(99)\n    view.update()\n    time.sleep(0.1)"
    with running_browser() as browser:
        notebook = opened(lab, browser, "loop", source, loop)
        first = notebook.frame_number()
        notebook.run_cell(1, waits=False)
        wait_until(lambda: notebook.frame_number() > first + 5)
        notebook.command("notebook:interrupt-kernel")


class Viewer:
    """Stands where the browser does, to count what is sent."""

    def __init__(self, *options):
        self.messages = queue.Queue()
        self.window = Window("embedded", on_output=lambda message, _: self.messages.put(message))
        self.window.send({"kind": "resize", "width": 1100, "height": 640})
        self.window.launch(options)
        self.window.send({"kind": "attach"})

    def frames_within(self, seconds, confirms):
        frames, deadline = [], time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            try:
                message = self.messages.get(timeout=left)
            except queue.Empty:
                break
            frames.append(message)
            if confirms and message["kind"] == "frame":
                self.window.send({"kind": "confirm", "number": message["number"]})
        return frames


def test_an_idle_window_sends_nothing_and_a_slow_viewer_gets_no_queue(pendulum):
    viewer = Viewer(pendulum.path, "--select=pixels")
    try:
        viewer.window.send({"kind": "key", "key": "f", "control": True})  # a text cursor would blink
        wait_until(lambda: viewer.frames_within(2.5, confirms=True) == [])

        for buttons in (1, 0):
            viewer.window.send({"kind": "pointer", "x": 80, "y": 145, "buttons": buttons})
        wait_until(lambda: viewer.frames_within(0.5, confirms=True) == [])
        viewer.window.send({"kind": "key", "key": " "})
        frames = []

        def take():
            frames.extend(each for each in viewer.frames_within(1, confirms=False) if each["kind"] == "frame")
            return len(frames)

        wait_until(lambda: take() >= 2)
        assert take() == 2
        viewer.window.send({"kind": "confirm", "number": frames[-1]["number"]})
        wait_until(lambda: take() >= 4)
        assert take() == 4
    finally:
        viewer.window.close()
