"""nbclient, connected to one of our kernels and keeping a bounded amount of output."""

import asyncio
import contextlib
import logging
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from typing import Any

import zmq.asyncio
from jupyter_client.asynchronous.client import AsyncKernelClient
from nbclient import NotebookClient
from nbformat import NotebookNode

from .. import compat
from ..limits import MB, Limits
from ..protocol.messages import dump_message
from ..protocol.requests import Request

OUTPUTS = ("stream", "display_data", "execute_result", "error")
CUT = {"output_type": "stream", "name": "stderr", "text": "[The rest of the output is not shown.]\n"}
QUIET = logging.Logger("bayesgrade.client", logging.CRITICAL)


class Client(NotebookClient):
    """A client whose event loop has its own thread, so that the caller is free to watch the kernel."""

    def __init__(self, connection: dict[str, Any], limits: Limits) -> None:
        compat.require(compat.CLIENT)
        notebook = NotebookNode(cells=[None], metadata=NotebookNode())
        super().__init__(notebook, allow_errors=True, record_timing=False, log=QUIET)
        self.bytes_left = limits.output_mb * MB
        self.context = zmq.asyncio.Context()
        self.context.setsockopt(zmq.RECONNECT_IVL, 2)  # the default waits 100 ms for the kernel to bind
        self.context.setsockopt(zmq.RCVHWM, 4)
        self.context.setsockopt(zmq.MAXMSGSIZE, 2 * self.bytes_left)
        self.kc = AsyncKernelClient(context=self.context, log=QUIET)
        self.kc.load_connection_info(connection)  # type: ignore[arg-type]
        self.kc.allow_stdin = False
        self.loop = asyncio.SelectorEventLoop()
        self.loop.set_exception_handler(lambda *_: None)  # faults reach the caller through its future
        self.thread = threading.Thread(target=self.loop.run_forever, daemon=True)
        self.thread.start()

    def connect(self) -> Future[Any]:
        async def welcome() -> None:  # the stock handshake idles for 0.2 s
            assert self.kc
            self.kc.start_channels(stdin=False, hb=False, control=False)
            await self.kc.iopub_channel.get_msg()

        return asyncio.run_coroutine_threadsafe(welcome(), self.loop)

    def run(self, request: Request, outputs: Sequence[list[Any]]) -> Future[Any]:
        """Each cell of a batch adds to its own list of `outputs`. The future holds the reply."""

        async def execute() -> Any:
            replies: list[Any] = []
            self.outputs, self.on_cell_executed = outputs, lambda execute_reply, **_: replies.append(execute_reply)
            await self.async_execute_cell(NotebookNode(cell_type="code", source=dump_message(request), metadata={}), 0)
            return replies[0]["content"]

        return asyncio.run_coroutine_threadsafe(execute(), self.loop)

    def process_message(self, msg: dict[str, Any], cell: NotebookNode, cell_index: int) -> NotebookNode | None:
        if (number := msg["metadata"].get("cell")) in range(len(self.outputs)):
            self.clear_before_next_output &= cell.outputs is self.outputs[number]
            cell.outputs = self.outputs[number]
        if msg["msg_type"] in ("status", "clear_output", *OUTPUTS):  # widgets and live displays need a screen
            super().process_message(msg, cell, cell_index)
        return None

    def output(self, outs: list[Any], msg: dict[str, Any], display_id: str | None, cell_index: int) -> None:
        if self.clear_before_next_output:
            outs.clear()
            self.clear_before_next_output = False
        if self.bytes_left > 0:
            self.bytes_left -= 1000 + len(str(msg["content"]))
            outs.append({**msg["content"], "output_type": msg["msg_type"]} if self.bytes_left > 0 else CUT)

    def close(self) -> None:
        async def cancel() -> None:
            while tasks := asyncio.all_tasks() - {asyncio.current_task()}:
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks)
            with contextlib.suppress(Exception):
                self.context.destroy(linger=0)

        if self.loop.is_closed():
            return
        asyncio.run_coroutine_threadsafe(cancel(), self.loop).result()
        self.loop.call_soon_threadsafe(self.loop.stop)
        self.thread.join()
        self.loop.close()
