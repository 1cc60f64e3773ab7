"""The command line. Each command imports what is heavy when it runs, so that `--help` is quick."""

from eisa.cli.app import app, main

__all__ = ["app", "main"]
