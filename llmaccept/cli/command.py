"""What every command does with wrong options and with errors."""

import sys
from collections import Counter
from contextlib import suppress
from importlib import import_module
from io import TextIOWrapper
from pathlib import Path
from types import ModuleType

import click

from llmaccept.errors import CannotRun


class Command(click.Command):
    """Calls `main` in the module of its name. If the options are wrong, it calls any `note_usage_error` there."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        words = list(args)
        try:
            rest = super().parse_args(ctx, args)
            self._refuse_repeats(ctx, words)
        except click.UsageError as error:
            if note := getattr(self._module(), "note_usage_error", None):
                for out in _named_folders(words):
                    with suppress(CannotRun, OSError):
                        note(out, error.format_message(), words)
            raise
        return rest

    def invoke(self, ctx: click.Context) -> None:
        if isinstance(sys.stdout, TextIOWrapper):  # a server's text may hold any character, whatever the locale
            sys.stdout.reconfigure(encoding="utf-8")
        try:
            sys.exit(self._module().main(**ctx.params))
        except CannotRun as error:
            click.echo(f"Error: {error}", err=True)
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:
            what = f"use {error.filename}" if error.filename else "go on"
            click.echo(f"Error: cannot {what}: {error.strerror}.", err=True)
        sys.exit(2)

    def _module(self) -> ModuleType:
        return import_module(f"llmaccept.cli.{self.name}")

    def _refuse_repeats(self, ctx: click.Context, words: list[str]) -> None:
        """click would keep the last value, and drop the others without a word."""
        _, _, given = self.make_parser(ctx).parse_args(list(words))
        for option, count in Counter(given).items():
            one_value = isinstance(option, click.Option) and (option.secondary_opts or not option.is_flag)
            if count > 1 and one_value and not option.multiple:
                raise click.UsageError(f"{option.opts[0]} is given twice, but takes one value.", ctx)


def _named_folders(words: list[str]) -> list[Path]:
    """Those of --out, read by hand since the options could not be."""
    pairs = zip(["", *words], words, strict=False)
    named = [word.removeprefix("--out=") for before, word in pairs if before == "--out" or word.startswith("--out=")]
    return list(map(Path, named or ["reports"]))
