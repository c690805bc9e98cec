"""Times the window in a real JupyterLab on loopback, by the browser's own clock. Takes the screen's scale.

It needs what scripts/test-python installs, with the package and tests/python on PYTHONPATH.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import tdscope
from jupyter_lab import Notebook, running_browser, running_lab, write_notebook

PIXELS, ACTION, REWARD = (80, 145), (90, 193), (97, 289)
# For each frame: when it was drawn, and a few pixels from the middle of the view, where the plot or the picture is.
RECORDER = """
const canvas = arguments[0], scale = Number(canvas.dataset.scale);
window.record = { frames: [], releases: [] };
canvas.addEventListener("pointerup", () => record.releases.push(performance.now()));
new MutationObserver(() => {
  const time = performance.now();
  const pixels = canvas.getContext("2d").getImageData(600 * scale, 260 * scale, 200, 4).data;
  record.frames.push([time, Array.from(pixels)]);
}).observe(canvas, { attributeFilter: ["data-frame"] });
"""


def take_record(notebook: Notebook) -> tuple[list[float], list[tuple[float, list[int]]]]:
    script = "return [record.releases.splice(0), record.frames.splice(0)]"
    releases, frames = notebook.browser.execute_script(script)
    return releases, frames


def click_milliseconds(notebook: Notebook, place: tuple[int, int]) -> float:
    """Until the first frame whose plot is the final one, but for JPEG's error."""
    take_record(notebook)
    notebook.click(*place)
    time.sleep(0.8)
    (released,), frames = take_record(notebook)
    final = frames[-1][1]
    errors = ((drawn, max(abs(a - b) for a, b in zip(pixels, final, strict=True))) for drawn, pixels in frames)
    return next(drawn for drawn, error in errors if error < 64) - released


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        tdscope.sample(folder / "buffer")
        write_notebook(folder / "timed.ipynb", "import tdscope\ntdscope.show('buffer', select='step_count')")
        with running_lab(folder) as address, running_browser(int(sys.argv[1])) as browser:
            notebook = Notebook(browser, address.format("timed"))
            notebook.run_cell(0)
            size = notebook.wait_for_window().size
            time.sleep(5)
            browser.execute_script(RECORDER, notebook.of_canvas("canvas"))
            clicks = [click_milliseconds(notebook, place) for _ in range(10) for place in (REWARD, ACTION)]
            print(f"{size[0]}×{size[1]}: a click on a key to its plot takes {statistics.median(clicks):.0f} ms", end="")
            print(f", and at most {max(clicks):.0f} ms")

            notebook.click(*PIXELS)
            time.sleep(3)
            take_record(notebook)
            time.sleep(5)
            print(f"idle for 5 s: {len(take_record(notebook)[1])} frames")

            notebook.type(" ")
            time.sleep(1)
            take_record(notebook)
            time.sleep(5)
            frames = take_record(notebook)[1]
            rate = 1000 * (len(frames) - 1) / (frames[-1][0] - frames[0][0])
            print(f"playing at 30 rows a second: {rate:.1f} frames a second")


if __name__ == "__main__":
    main()
