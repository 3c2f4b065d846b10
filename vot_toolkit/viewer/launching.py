"""Listening on this machine alone, and telling the user where."""

import os
import socket
import sys
import threading
import webbrowser
from contextlib import suppress

import uvicorn

from ..console import Console
from ..errors import InputError
from .catalogue import Catalogue
from .server import HOST, Viewer


def serve(catalogue: Catalogue, port: int, browser: bool | None) -> None:
    """Serve until the program is interrupted. The port 0 stands for any free one."""
    viewer, console = Viewer(catalogue), Console()
    with _listen(port) as listener:
        port = listener.getsockname()[1]
        print(f"http://{HOST}:{port}/{viewer.token}/", flush=True)
        for problem in catalogue.problems:
            console.say(problem)
        console.say(f"From another machine, first: ssh -N -L {port}:{HOST}:{port} {socket.gethostname()}")
        console.say("Ctrl-C stops the viewer.")
        if browser and _has_screen():
            address = f"http://{HOST}:{port}/{viewer.ticket}"
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        config = uvicorn.Config(
            viewer,
            ws="none",
            lifespan="off",
            log_level="warning",
            proxy_headers=False,
            timeout_keep_alive=600,
        )
        server, stopped = uvicorn.Server(config), threading.Event()

        def run() -> None:
            try:
                server.run([listener])
            finally:
                stopped.set()

        threading.Thread(
            target=run, daemon=True
        ).start()  # a notebook's main thread has an event loop already
        with suppress(KeyboardInterrupt):
            while not stopped.wait(0.5):  # Windows cannot interrupt an endless wait
                pass
        server.should_exit = True
        with suppress(KeyboardInterrupt):
            stopped.wait(1)


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise InputError(
            f"The port {port} cannot be used ({os.strerror(error.errno or 0)}). Choose another."
        ) from None
    # Connections inherit this. Without it, a short answer waits 40 ms for its header to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _has_screen() -> bool:
    """On a server without one, a browser for text would take over the terminal."""
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
