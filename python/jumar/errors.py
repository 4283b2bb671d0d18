"""What Jumar raises."""


class JumarError(Exception):
    pass


class BuildError(JumarError):
    """Ascend C did not compile."""

    def __init__(self, message: str, status: int = 2) -> None:
        super().__init__(message)
        self.status = status  # of the command that failed


class LaunchError(JumarError):
    """A kernel could not start, or could not finish."""


class Refused(LaunchError):
    """An operator's tiling, or a sweep's `assume`, does not accept these inputs."""


class CompileError(JumarError):
    """A tile kernel has a fault, or uses something that the compiler lacks."""

    def __init__(self, kind: str, message: str, file: str, line: int, fix: str = "") -> None:
        super().__init__(kind, message, file, line, fix)
        self.kind, self.message, self.file, self.line, self.fix = kind, message, file, line, fix

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.kind}: {self.message}" + (f"; {self.fix}" if self.fix else "")
