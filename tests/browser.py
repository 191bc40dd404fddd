"""A minimal Chrome DevTools Protocol client, which drives headless Chromium through pipes."""

import contextlib
import json
import os
import select
import shutil
import subprocess
import tempfile
import time
import unittest

TIMEOUT = 60  # seconds, for each response, page load, polled condition and shutdown
POLL_INTERVAL = 0.05  # seconds
EXECUTABLE_NAMES = [
    os.environ.get("BROWSER_FOR_TESTS", ""),
    "chromium",
    "chromium-browser",
    "google-chrome",
]
EXECUTABLE = next(filter(None, map(shutil.which, EXECUTABLE_NAMES)), None)
FLAGS = """--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run
    --disable-background-networking --disable-component-update --disable-sync""".split()

requires_browser = unittest.skipUnless(EXECUTABLE and os.name == "posix", "requires Chromium")


def wait_until(predicate):
    """Poll `predicate` until it is true. Raise TimeoutError after TIMEOUT seconds."""
    deadline = time.monotonic() + TIMEOUT
    while not predicate():
        if time.monotonic() > deadline:
            raise TimeoutError(f"the condition is still false after {TIMEOUT} seconds")
        time.sleep(POLL_INTERVAL)


class Page:
    """A browser tab. Each protocol message is a JSON object that ends with a null byte."""

    def __init__(self, write_fd, read_fd):
        self._write_fd = write_fd
        self._read_fd = read_fd
        self._buffer = b""
        self._request_id = 0
        self._messages = []
        self._session = {}
        target = self.send_command("Target.createTarget", url="about:blank")
        self._session = self.send_command("Target.attachToTarget", flatten=True, **target)
        for domain in ("Runtime", "Log", "Network", "Page"):
            self.send_command(f"{domain}.enable")

    def _receive_message(self, deadline):
        while b"\0" not in self._buffer:
            remaining = deadline - time.monotonic()
            if remaining <= 0 or not select.select([self._read_fd], [], [], remaining)[0]:
                raise TimeoutError(f"the browser did not respond within {TIMEOUT} seconds")
            chunk = os.read(self._read_fd, 2**20)
            if not chunk:
                raise ConnectionError("the browser closed the debugging pipe")
            self._buffer += chunk
        payload, _, self._buffer = self._buffer.partition(b"\0")
        message = json.loads(payload)
        self._messages.append(message)
        return message

    def send_command(self, method, **params):
        """Send a protocol command, and return the result in its response."""
        self._request_id += 1
        request = {"id": self._request_id, "method": method, "params": params, **self._session}
        os.write(self._write_fd, json.dumps(request).encode() + b"\0")
        deadline = time.monotonic() + TIMEOUT
        response = self._receive_message(deadline)
        while response.get("id") != self._request_id:
            response = self._receive_message(deadline)
        assert "result" in response, response
        return response["result"]

    def load_file(self, path, width=1280, height=900):
        """Clear the recorded events, and load `path` in a viewport of `width` x `height` pixels."""
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.send_command("Emulation.setDeviceMetricsOverride", **metrics)
        self._messages.clear()
        self.send_command("Page.navigate", url=path.as_uri())
        deadline = time.monotonic() + TIMEOUT
        while not self.get_events("Page.loadEventFired"):
            self._receive_message(deadline)

    def set_color_scheme(self, scheme):
        """Emulate the user's preference for "light" or "dark"."""
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.send_command("Emulation.setEmulatedMedia", features=features)

    def get_events(self, *methods):
        """Return the parameters of the events with these names, since the last `load_file`."""
        return [message["params"] for message in self._messages if message.get("method") in methods]

    def evaluate(self, expression):
        result = self.send_command("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in result, result
        return result["result"].get("value")

    def get_text(self, selector):
        return self.evaluate(f"document.querySelector({selector!r}).textContent")

    def get_box(self, selector):
        """Return an element's left, top, right, bottom, width and height in the viewport."""
        element = f"document.querySelector({selector!r})"
        return self.evaluate(f"{element}.getBoundingClientRect().toJSON()")

    def type_text(self, selector, text):
        """Focus an element and type `text`. In a <select>, that chooses the matching option."""
        self.evaluate(
            f"document.activeElement.blur(); document.querySelector({selector!r}).focus()"
        )
        for character in text:
            self.send_command("Input.dispatchKeyEvent", type="char", text=character)

    def hover(self, selector, x_fraction=0.5):
        """Move the mouse to `x_fraction` of an element's width, and return the coordinates."""
        x, y = self.evaluate(
            f"""{{
                const element = document.querySelector({selector!r});
                element.scrollIntoView({{block: 'center'}});
                const box = element.getBoundingClientRect();
                [box.x + box.width * {x_fraction}, box.y + box.height / 2]
            }}"""
        )
        self.send_command("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)
        return x, y

    def click(self, selector, x_fraction=0.5):
        x, y = self.hover(selector, x_fraction)
        for event_type in ("mousePressed", "mouseReleased"):
            self.send_command(
                "Input.dispatchMouseEvent", type=event_type, x=x, y=y, button="left", clickCount=1
            )

    def press_key(self, key):
        for event_type in ("keyDown", "keyUp"):
            self.send_command("Input.dispatchKeyEvent", type=event_type, key=key)


@contextlib.contextmanager
def launch_browser():
    """Start Chromium with a temporary profile, and yield a blank Page."""
    with tempfile.TemporaryDirectory() as profile_directory:
        flags = [*FLAGS, f"--user-data-dir={profile_directory}"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")  # Chromium does not start as root without it
        # Chromium reads commands from file descriptor 3, and writes responses to descriptor 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", EXECUTABLE]
        process = subprocess.Popen(
            [*command, *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        with process:
            try:
                yield Page(process.stdin.fileno(), process.stdout.fileno())
            finally:
                process.stdin.close()  # Chromium exits at the end of its input
                try:
                    process.wait(TIMEOUT)
                finally:
                    process.kill()  # has no effect unless the wait timed out
