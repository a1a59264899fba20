"""The errors that users see as one message, with exit status 2."""


class LayoutReportError(Exception):
    """Something that the user can mend. The message says what, where and how."""


class InputError(LayoutReportError, ValueError):
    """A file or an option that cannot be used as it is."""


class OutputError(LayoutReportError):
    """A report that cannot be written. Whatever was there before is untouched."""
