"""Takes the tutorial's picture of a real JupyterLab, for scripts/screenshots."""

import sys
import tempfile
from pathlib import Path

import tdscope
from jupyter_lab import Notebook, running_browser, running_lab, write_notebook
from selenium.webdriver.common.by import By

SOURCE = """import tdscope
view = tdscope.show("pendulum", select=("next", "reward"), pin="pixels", row=1337)"""

with tempfile.TemporaryDirectory(prefix="runs.") as scratch:
    folder = Path(scratch)
    tdscope.sample(folder / "pendulum")
    write_notebook(folder / "tutorial.ipynb", SOURCE)
    with running_lab(folder) as address, running_browser() as browser:
        notebook = Notebook(browser, address.format("tutorial"))
        notebook.command("application:toggle-left-area")
        notebook.run_cell(0)
        notebook.wait_for_window()
        notebook.settled(2)
        browser.find_element(By.CSS_SELECTOR, ".jp-Cell").screenshot(sys.argv[1])
