"""What a failed evaluation raises."""


class Error(Exception):
    """Its text is the whole report, with the source line and a mark under the place."""

    __module__ = "ricci"

    def __init__(
        self,
        report: str,
        kind: str = "value",
        message: str = "",
        line: int | None = None,
        column: int | None = None,
    ) -> None:
        super().__init__(report)
        self.kind = kind
        self.message = message or report
        self.line = line
        self.column = column


class Cancelled(Error):
    """The evaluation was stopped. Ctrl-C raises this only if its handler raises nothing."""

    __module__ = "ricci"


class DeadlineExceeded(Cancelled, TimeoutError):
    """The evaluation's timeout has passed."""

    __module__ = "ricci"
