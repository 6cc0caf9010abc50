"""The commands. Each is a module here with `declare(parser)` and `run(arguments, feedback)`."""

import argparse
from importlib import import_module
from typing import NoReturn

from ..errors import AftermapError

COMMANDS = ["buildings", "ruptures", "grade", "train", "evaluate", "about"]


class UsageError(AftermapError):
    pass


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """The worker has to outlive a mistaken command."""
        raise UsageError(f"{message}\n{self.format_usage()}".strip())


def parse(argv: list[str]) -> argparse.Namespace:
    parser = Parser("aftermap", description="Maps damaged buildings and surface ruptures from orthophotos.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = import_module(f".{name}", __package__)
        summary = (module.__doc__ or "").partition("\n")[0]
        command = commands.add_parser(name, help=summary, description=module.__doc__)
        module.declare(command)
        command.add_argument("--json", action="store_true", help="print the result as JSON")
        command.set_defaults(run=module.run)
    return parser.parse_args(argv)
