"""Runs one subcommand, and turns what goes wrong into a message and an exit status."""

from __future__ import annotations

import gc
import logging
import sys
from collections.abc import Mapping, Sequence
from importlib import import_module
from importlib.metadata import version

from ..errors import EdgeReaderError, SettingsError
from .discretion import DiscreetParser, discreet
from .output import discard_output

FAILED, WRONG_USAGE, INTERRUPTED = 1, 2, 130


def dispatch(program: str, package: str, commands: Mapping[str, str], argv: Sequence[str] | None) -> int:
    """Import only the module of the command that was named, so that no other slows the start."""
    words = list(sys.argv[1:] if argv is None else argv)
    parser = DiscreetParser(words=words, prog=program)
    parser.add_argument("--version", action="version", version=version("edge-reader"))
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    logging.basicConfig(format=f"{program}: %(message)s")
    try:
        for name, summary in commands.items():
            subparser = subparsers.add_parser(name, words=words, help=summary, description=summary)
            if words[:1] == [name]:
                command = import_module(f"{package}.{name.replace('-', '_')}")
                if argv is None:
                    # Modules last as long as the process. A collection that walks them takes a frame's time.
                    gc.freeze()
                command.add_arguments(subparser)
        args = parser.parse()
        status: int = command.run(args)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        discard_output()
        return 0
    except (EdgeReaderError, OSError) as error:
        print(f"{program}: {discreet(str(error), words)}", file=sys.stderr)
        return WRONG_USAGE if isinstance(error, SettingsError) else FAILED
    except KeyboardInterrupt:
        return INTERRUPTED
