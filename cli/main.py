"""The `aftermap` program."""

import json
import sys

from ..errors import AftermapError, Cancelled
from .commands import UsageError, parse
from .process import prepare_process
from .terminal import Terminal
from .worker import serve

FAILED, MISUSED, INTERRUPTED = 1, 2, 130


def main(argv: list[str] | None = None) -> int:
    if argv is None:
        prepare_process()
        argv = sys.argv[1:]
    if argv == ["worker"]:
        serve()
    try:
        arguments = parse(argv)
        with Terminal() as terminal:
            result = arguments.run(arguments, terminal)
    except AftermapError as error:
        print(f"Error: {error}", file=sys.stderr)
        return MISUSED if isinstance(error, UsageError) else FAILED
    except (Cancelled, KeyboardInterrupt):
        print("Cancelled.", file=sys.stderr)
        return INTERRUPTED
    if arguments.json:
        print(json.dumps(result, indent=2, default=str))
    elif "text" in result:
        print(result["text"])
    return FAILED if result.get("failed") else 0
