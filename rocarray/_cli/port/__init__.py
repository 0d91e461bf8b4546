"""Moves a CuPy project to rocarray. `command` is the subcommand, and `project` does its work file by file."""
