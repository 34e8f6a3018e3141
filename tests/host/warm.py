"""Runs each command in a fork of this process, which has already paid for the imports.

A request is a line of JSON on standard input, and the answer is the command's exit status.
"""

import gc
import importlib
import json
import os
import signal
import sys

MODULES = ["manibench.cli.command", "manibench.cli.launch", "manibench.report.build"]


def become(program, arguments, cwd, env, outputs, seconds):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.path.insert(0, env["PYTHONPATH"])
    sys.argv = ["-c", *arguments]
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for number, path in enumerate(outputs, start=1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), number)
    signal.alarm(seconds)
    exec(program, {"__name__": "__main__"})
    sys.exit()


if __name__ == "__main__":
    for module in MODULES:
        importlib.import_module(module)
    # Spares each fork the collector's walk through, and copy of, all that was imported.
    gc.freeze()
    for line in sys.stdin:
        if (child := os.fork()) == 0:
            become(**json.loads(line))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
