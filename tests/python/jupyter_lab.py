"""A real JupyterLab on loopback, and a headless Chromium that uses it."""

import base64
import io
import json
import os
import secrets
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress

from PIL import Image
from selenium import webdriver
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.keys import Keys
from support import wait_until


@contextmanager
def running_lab(folder):
    """Yields the address of its notebooks, with {} for a name."""
    token = secrets.token_hex()
    homes = ["JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR", "XDG_CACHE_HOME"]
    settings = {**os.environ, **{name: str(folder / ".own") for name in homes}, "JUPYTER_TOKEN": token}
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    command += ["--expose-app-in-browser", "--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]

    def address():
        for file in (folder / ".own").glob("jpserver-*.json"):
            with suppress(ValueError):
                return json.loads(file.read_text())["url"]

    with open(folder / "lab.log", "w") as log, subprocess.Popen(command, cwd=folder, env=settings, stderr=log) as lab:
        try:
            yield f"{wait_until(address)}lab/workspaces/{{0}}/tree/{{0}}.ipynb?token={token}"
        finally:
            lab.terminate()


@contextmanager
def running_browser(scale=1):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for option in ["--headless=new", "--no-sandbox", "--disable-dev-shm-usage", "--disable-gpu", "--no-proxy-server"]:
        options.add_argument(option)
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.add_argument("--window-size=1500,1200")
    options.add_argument(f"--force-device-scale-factor={scale}")
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as browser:
        browser.execute_cdp_cmd(
            "Browser.grantPermissions", {"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]}
        )
        yield browser


def write_notebook(file, *sources):
    cells = [
        {
            "cell_type": "code",
            "id": f"cell{i}",
            "source": source,
            "metadata": {},
            "outputs": [],
            "execution_count": None,
        }
        for i, source in enumerate(sources)
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    file.write_text(
        json.dumps({"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5})
    )


class Notebook:
    """Positions are those of the embedded window, from its top left corner."""

    def __init__(self, browser, address):
        self.browser = browser
        browser.get(address)
        session = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session"
        wait_until(lambda: browser.execute_script(f"return {session}?.kernel?.status === 'idle'"), 120)

    def command(self, name):
        self.browser.execute_async_script("jupyterapp.commands.execute(arguments[0]).then(() => arguments[1]())", name)

    def run_cell(self, number, waits=True):
        self.browser.execute_script("jupyterapp.shell.currentWidget.content.activeCellIndex = arguments[0]", number)
        if waits:
            self.command("notebook:run-cell")
        else:
            self.browser.execute_script("jupyterapp.commands.execute('notebook:run-cell')")

    def of_canvas(self, expression):
        """The canvas is looked up each time, since JupyterLab may draw a cell's output again."""
        script = "const canvas = document.querySelector('.tdscope-view canvas[data-frame]'); return canvas && "
        return wait_until(lambda: self.browser.execute_script(script + expression))

    def wait_for_window(self):
        return self.settled()

    def frame_number(self):
        return int(self.of_canvas("canvas.dataset.frame"))

    def picture(self):
        address = self.of_canvas("canvas.toDataURL()")
        return Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))).convert("RGB")

    def settled(self, seconds=0.7):
        """The picture, once no frame has come for a while."""

        def is_still():
            before = self.frame_number()
            ActionChains(self.browser).pause(seconds).perform()
            return self.frame_number() == before

        wait_until(is_still)
        return self.picture()

    def pointer_at(self, x, y, chain=None):
        chain = chain or ActionChains(self.browser, duration=30)
        left, top = self.of_canvas("[canvas.getBoundingClientRect().x, canvas.getBoundingClientRect().y]")
        chain.w3c_actions.pointer_action.move_to_location(round(left + x), round(top + y))
        chain.w3c_actions.key_action.pause()
        return chain

    def click(self, x, y):
        self.pointer_at(x, y).click().perform()

    def drag(self, start, end):
        chain = self.pointer_at(*start).click_and_hold()
        for share in (0.1, 0.2, 0.6, 1):
            self.pointer_at(*(a + (b - a) * share for a, b in zip(start, end, strict=True)), chain).pause(0.1)
        chain.release().perform()

    def type(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def press_with_control(self, letter):
        ActionChains(self.browser).key_down(Keys.CONTROL).send_keys(letter).key_up(Keys.CONTROL).perform()

    def clipboard(self):
        return self.browser.execute_async_script("navigator.clipboard.readText().then(arguments[0])")
