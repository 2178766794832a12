"""The `lithogiat` command."""

from collections.abc import Sequence

from pandas import DataFrame

from common.cli import Command, run_commands
from lithogiat import api

COMMANDS: list[Command] = [
    api.inspect,
    api.fit,
    api.crossval,
    api.test,
    api.predict,
    api.perturb,
    api.explain,
    api.compare,
    api.export,
    api.demo,
]


def main(argv: Sequence[str] | None = None) -> None:
    run_commands("lithogiat", "Lithology from well logs with GIAT.", COMMANDS, argv, [DataFrame])


if __name__ == "__main__":
    main()
