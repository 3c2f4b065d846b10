"""A TraX server's process, and the pipes or the socket that lead to it."""

import contextlib
import os
import queue
import socket
import threading
from collections.abc import Callable
from functools import partial
from typing import IO

from ...errors import InputError
from ..processes import PATIENCE, Process
from ..specs import Spec
from .launching import launch
from .messages import Message, read_messages


class Connection:
    """A thread reads all the time, so that a tracker which prints a great deal is never left blocked."""

    def __init__(self, spec: Spec, seed: int, process: Process) -> None:
        self._messages: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
        self._process = process
        self._peer: socket.socket | None = None
        folder = process.working_folder() if spec.program.fresh_folder else None
        if spec.program.socket:
            with socket.create_server(("127.0.0.1", 0)) as listener:
                launch(
                    spec, seed, process, {"TRAX": "1", "TRAX_SOCKET": str(listener.getsockname()[1])}, folder
                )
                self._reader = _in_background(partial(process.copy_to_log, process.output))
                self._peer = self._accept(listener)
            _in_background(partial(self._read, self._peer.recv))
        else:
            launch(spec, seed, process, {"TRAX": "1"}, folder)
            self._reader = _in_background(partial(self._read_pipe, process.output))

    def send(self, data: bytes) -> None:
        with contextlib.suppress(OSError, ValueError):  # a dead tracker is noticed by its silence
            if self._peer:
                self._peer.sendall(data)
                if hasattr(socket, "TCP_QUICKACK"):  # or a reply written in pieces waits 40 ms for an ACK
                    self._peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
            else:
                self._process.input.write(data)
                self._process.input.flush()

    def receive(self, kind: str) -> Message:
        """The next message, which must be of this kind."""
        message = self._messages.get()
        if message is None or message.kind == "quit":
            reason = dict(message.properties).get("trax.reason") if message else None
            raise self._failure(kind, f" (it quit with '{reason[:200]}')" if reason else "")
        if message.kind != kind:
            raise InputError(f"sent the TraX message '{message.kind[:40]}' where '{kind}' was due")
        return message

    def close(self) -> None:
        self.send(Message("quit").encode())
        self._process.end(PATIENCE)
        self._reader.join(0.5)
        if self._peer:
            self._peer.close()

    def _accept(self, listener: socket.socket) -> socket.socket:
        listener.settimeout(0.1)
        while not self._process.dead:
            with contextlib.suppress(TimeoutError):
                peer = listener.accept()[0]
                peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                return peer
        raise self._failure("hello")

    def _read_pipe(self, stream: IO[bytes]) -> None:
        with stream:
            self._read(partial(os.read, stream.fileno()))

    def _read(self, read: Callable[[int], bytes]) -> None:
        with contextlib.suppress(OSError):
            for part in read_messages(iter(partial(read, 1 << 16), b"")):
                if isinstance(part, Message):
                    self._messages.put(part)
                else:
                    self._process.write_log(part)
        self._messages.put(None)

    def _failure(self, awaited: str, reason: str = "") -> InputError:
        self._process.end(PATIENCE)
        self._reader.join(0.5)
        return self._process.failure(f"before its TraX {awaited}{reason}")


def _in_background(work: Callable[[], object]) -> threading.Thread:
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread
