"""An ordinary ipykernel, driven cell by cell as Jupyter drives it."""

from contextlib import contextmanager

from jupyter_client.manager import start_new_kernel

# All that bayesgrade depends on and a kernel does not.
ABSENT = "bayesgrade click jinja2 markupsafe matplotlib nbformat numpy pandas pydantic rich scipy yaml"
HIDE = """
import sys
class Hide:
    def find_spec(name, *_):
        if name.partition(".")[0] in absent:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
sys.meta_path.insert(0, Hide)
"""


class LiveKernel:
    def __init__(self, manager, client):
        self.manager, self.client = manager, client

    def outputs(self, code, cell=None, deleted=(), interrupt_at=None):
        """The cell's messages. `cell` is its id, and the kernel is interrupted when it prints `interrupt_at`."""
        metadata = {"cellId": cell, "deletedCells": list(deleted)} if cell else {}
        content = {"code": code, "silent": False, "store_history": True, "allow_stdin": False, "stop_on_error": False}
        request = self.client.session.msg("execute_request", content, metadata=metadata)
        self.client.shell_channel.send(request)
        found = []
        while True:
            message = self.client.get_iopub_msg(timeout=120)
            if message["parent_header"].get("msg_id") != request["header"]["msg_id"]:
                continue
            if message["content"].get("execution_state") == "idle":
                return found
            if message["msg_type"] in ("stream", "display_data", "execute_result", "error", "clear_output"):
                found.append(message["content"])
                if interrupt_at and interrupt_at in found[-1].get("text", ""):
                    self.manager.interrupt_kernel()

    def run(self, *cells, **options):
        """The last cell's output as text."""
        outputs = [self.outputs(cell, **options) for cell in cells][-1]
        return "\n".join(
            it.get("text") or it.get("data", {}).get("text/plain") or "\n".join(it.get("traceback", ["cleared"]))
            for it in outputs
        )


@contextmanager
def live_kernel(folder, having=None):
    """If it is `having` a list of libraries, no other of ABSENT can be imported until it leaves `absent`."""
    manager, client = start_new_kernel(cwd=str(folder))
    try:
        kernel = LiveKernel(manager, client)
        if having is not None:
            kernel.run(f"absent = {set(ABSENT.split()) - set(having)}", HIDE)
        yield kernel
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
