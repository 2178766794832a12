"""A command line made of plain functions."""

import dataclasses
import inspect
import io
import json
import logging
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn, get_args, get_origin

from docstring_parser import parse
from jsonargparse import ArgumentError, ArgumentParser
from jsonargparse.typing import register_type

from common.errors import InputError
from common.io.text import read_yaml
from common.runs.migrations import migrate_config
from common.startup import import_for_good, keep_freed_memory, share_the_cores
from common.training.devices.launch import as_launched

Command = Callable[..., Any]

# A wheel carries the checkout's configs/ inside this package.
_HERE = Path(__file__).parent
CONFIGS = _HERE / "configs" if (_HERE / "configs").is_dir() else _HERE.parent / "configs"


def run_commands(
    package: str,
    description: str,
    commands: Sequence[Command],
    argv: Sequence[str] | None = None,
    in_memory: Sequence[type] = (),
) -> None:
    """Parse `argv` and call the function that it names.

    A function's keyword-only parameters are flags and the others are positional paths. A
    dataclass parameter gives dotted flags, and `--config`. Text that is returned is printed.

    Args:
        package: The program's name.
        description: Its line of help.
        commands: The functions, each a command by its own name.
        argv: The arguments; by default the process's.
        in_memory: Types such as arrays, which the functions take from Python alone.
    """
    for kind in in_memory:
        register_type(kind, deserializer=_refuse_text, fail_already_registered=False)
    by_name = {command.__name__: command for command in commands}
    arguments = list(sys.argv[1:] if argv is None else argv)
    try:
        verb, values = _parse(package, description, by_name, arguments)
        if argv is None:  # The process is this command's own.
            keep_freed_memory()
            share_the_cores()
            import_for_good(f"{package}.commands.{verb}")
        hardware = values.get("trainer")
        with _showing_messages(package, not hardware or as_launched(hardware).is_main_process):
            result = by_name[verb](**values)
    except InputError as error:
        _fail(package, str(error))
    except OSError as error:
        _fail(package, f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except RuntimeError as error:
        if type(error).__name__ != "OutOfMemoryError":  # torch's, which is slow to import.
            raise
        _fail(package, "The GPU ran out of memory. Give --trainer.accelerator cpu.")
    except KeyboardInterrupt:
        _fail(package, "interrupted.", status=130)
    if isinstance(result, str):
        print(result)


def _parse(
    package: str, about: str, commands: dict[str, Command], arguments: list[str]
) -> tuple[str, dict[str, Any]]:
    verb = arguments[0] if arguments else ""
    if verb not in ("-h", "--help", *commands):
        cause = f"no command '{verb}'" if verb else "give a command"
        raise InputError(f"{cause}. Choose from {', '.join(commands)}.")
    parser = ArgumentParser(prog=package, description=about, exit_on_error=False)
    subcommands = parser.add_subcommands()
    for name, command in commands.items():
        own, summary = ArgumentParser(exit_on_error=False), (command.__doc__ or "").split("\n")[0]
        if name == verb:  # Reading every command's signature would slow each one's start.
            kinds = _add_arguments(own, command)
        subcommands.add_subcommand(name, own, help=summary)
        own.prog = f"{package} {name}"
    try:
        given = parser.parse_args(_inline_configs(arguments))[verb]
    except (ArgumentError, UnicodeError) as error:
        cause = " ".join(line.strip() for line in str(error).splitlines()[:3])
        raise InputError(f"{cause}\n{_hint(cause)}See `{package} {verb} --help`.") from error
    values = {}
    for key, parameter in inspect.signature(commands[verb]).parameters.items():
        values[key] = kinds[key](**given[key].as_dict()) if key in kinds else given[key]
        if values[key] is None and parameter.default is not None:
            raise InputError(f"--{key} is empty. Give it a value, or leave it out.")
    return verb, values


def _add_arguments(parser: ArgumentParser, command: Command) -> dict[str, type]:
    """Add a function's parameters, and return the class of each that is a group of settings."""
    parameters = inspect.signature(command).parameters
    groups = {
        key: kind
        for key, parameter in parameters.items()
        for kind in (parameter.annotation, *get_args(parameter.annotation))
        if isinstance(kind, type) and dataclasses.is_dataclass(kind)
    }
    if groups:
        about = "A YAML file of settings, or the name of a shipped one."
        parser.add_argument("--config", action="config", help=about)
    helps = {arg.arg_name: arg.description for arg in parse(inspect.getdoc(command) or "").params}
    positional = [key for key, value in parameters.items() if value.kind is not value.KEYWORD_ONLY]
    for key in positional:
        parser.add_argument(key, type=Path, help=helps.get(key), **_count(parameters[key]))
    parser.add_function_arguments(command, skip={*positional, *groups})
    for key, kind in groups.items():
        parser.add_class_arguments(kind, key)
    return groups


def _hint(cause: str) -> str:
    if re.search(r"Got value:.*[ ']-?0\d+\b", cause):
        return "Write numbers without leading zeros, which YAML can take for octal. "
    return "Write a list as [a,b]. " if "list[" in cause or "tuple[" in cause else ""


def _count(positional: inspect.Parameter) -> dict[str, Any]:
    if get_origin(positional.annotation) is list:
        return {"nargs": "+"}
    return {"nargs": "?"} if positional.default is None else {}


def _inline_configs(arguments: list[str]) -> list[str]:
    """Replace each config's name by its content, so that one reader serves all YAML.

    Values stay text until the parser reads each by its setting's type, as it does a flag's.
    """
    words: list[str] = []
    for word in arguments:
        words += word.split("=", 1) if word.startswith("--config=") else [word]
    for index, word in enumerate(words[:-1]):
        if word == "--config":
            config = read_yaml(_find_config(words[index + 1]), as_text=True) or {}
            if not isinstance(config, dict):
                raise InputError(f"{words[index + 1]}: not a config. --print_config shows one.")
            migrate_config(config)
            words[index + 1] = json.dumps(_empty_as_none(config))
    return words


def _find_config(name: str) -> Path:
    """The user's file, or else the shipped one for `kansas` or `configs/kansas.yaml`."""
    given = Path(name)
    for own in given, Path("configs", f"{name}.yaml"):
        if own.exists() and not own.is_dir():
            return own
    shipped = sorted(CONFIGS.glob("*.yaml"))
    for path in shipped:
        if given in (Path(path.stem), Path("configs", path.name)):
            return path
    names = ", ".join(path.stem for path in shipped)
    raise InputError(f"--config {name}: no such file. The shipped configs are {names}.")


def _empty_as_none(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _empty_as_none(item) for key, item in value.items()}
    return None if value == "" else value


@contextmanager
def _showing_messages(package: str, is_main: bool) -> Iterator[None]:
    # A Windows console, or a pipe, may lack the letters of a well's name.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    handler = logging.StreamHandler(sys.stdout)
    loggers = [logging.getLogger(name) for name in (package, "common")]
    for logger in loggers:
        logger.addHandler(handler)
        logger.setLevel(logging.INFO if is_main else logging.ERROR)
    try:
        yield
    finally:
        for logger in loggers:
            logger.removeHandler(handler)


def _refuse_text(text: str) -> NoReturn:
    raise ValueError("give a path")


def _fail(package: str, message: str, status: int = 1) -> NoReturn:
    print(f"{package}: {message}", file=sys.stderr)
    sys.exit(status)
