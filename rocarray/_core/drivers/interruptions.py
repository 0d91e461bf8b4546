"""Tells an exception that a signal's handler raised from a fault of the work that it interrupted."""

import functools
import signal


def _code_of(handler: object) -> object:
    while isinstance(handler, functools.partial):
        handler = handler.func
    return getattr(handler, "__code__", None) or getattr(type(handler).__call__, "__code__", None)


def is_interruption(error: BaseException) -> bool:
    """Whether the error is Ctrl-C's, or comes from a handler such as that of a deadline or a scheduler's SIGTERM."""
    if not isinstance(error, Exception):
        return True
    handlers = {_code_of(signal.getsignal(number)) for number in signal.valid_signals()}
    entry = error.__traceback__
    while entry is not None and entry.tb_frame.f_code not in handlers:
        entry = entry.tb_next
    return entry is not None
