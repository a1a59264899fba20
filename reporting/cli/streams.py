"""Standard streams whose failure is kept for the end. Click and Rich would exit with status 1 on a broken pipe."""

import contextlib
import errno
import io
from collections.abc import Iterator
from typing import TextIO


class ForgivingStream:
    """Passes text on until the stream fails, and drops it from then on."""

    def __init__(self, stream: TextIO | None) -> None:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a Windows pipe cannot encode every class name
        self._stream = stream  # None where the process was started without it
        self.encoding = stream.encoding if stream else "utf-8"
        self.errors = "replace"
        self.failure: OSError | None = None

    def write(self, text: str) -> int:
        if not isinstance(text, str):  # this is how Click tells text streams from binary ones
            raise TypeError("a text stream takes str")
        if self._stream is not None:
            with self._forgiving(self._stream):
                self._stream.write(text)
        elif text and self.failure is None:
            self.failure = OSError(errno.EBADF, "It is closed")
        return len(text)

    def flush(self) -> None:
        if self._stream is not None:
            with self._forgiving(self._stream):
                self._stream.flush()

    def isatty(self) -> bool:
        return self._stream is not None and self._stream.isatty()

    def fileno(self) -> int:
        if self._stream is None:
            raise io.UnsupportedOperation("fileno")
        return self._stream.fileno()

    @contextlib.contextmanager
    def _forgiving(self, stream: TextIO) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.failure, self._stream = error, None
            with contextlib.suppress(OSError):
                stream.close()  # or Python would try its buffer again on exit, and complain
