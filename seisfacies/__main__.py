"""The `seisfacies` command."""

from collections.abc import Sequence

import numpy as np

from common.cli import Command, run_commands
from seisfacies import api

COMMANDS: list[Command] = [
    api.inspect,
    api.fit,
    api.test,
    api.predict,
    api.view,
    api.perturb,
    api.explain,
    api.compare,
    api.export,
    api.demo,
]


def main(argv: Sequence[str] | None = None) -> None:
    run_commands("seisfacies", "Seismic facies with GAT-UKAN.", COMMANDS, argv, [np.ndarray])


if __name__ == "__main__":
    main()
