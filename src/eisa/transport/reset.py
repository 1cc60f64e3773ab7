"""An operator's reset of recorded emergency stops, for a robot that no server has."""

from contextlib import ExitStack
from pathlib import Path

from eisa.isa.errors import Code, InputError
from eisa.transport.state_folder import state_folder
from eisa.transport.stop_records import recorded_stops, taken_for_removal


def clear_stops(robot: str | None = None, state: Path | None = None) -> list[str]:
    """Removes the records, and describes them. `robot` may be left out unless several robots are stopped.

    It removes none while one of them stops a running process, whose next start must find what it has acknowledged.
    """
    found = recorded_stops(state_folder().resolve()) | (recorded_stops(state.resolve().parent) if state else {})
    stopped = sorted({record.robot for record in found.values() if record})
    if robot is None and len(stopped) > 1:
        raise InputError(f"several robots are stopped; name one of {', '.join(stopped)}")
    if robot is not None and stopped and robot not in stopped:
        raise InputError(f"{robot!r} is not stopped; name one of {', '.join(stopped)}", code=Code.UNKNOWN_NAME)
    chosen = {file: record for file, record in found.items() if record is None or robot in (None, record.robot)}
    with ExitStack() as locks:
        try:
            for file in chosen:
                locks.enter_context(taken_for_removal(file))
            for file in chosen:
                file.unlink(missing_ok=True)
        except BlockingIOError:
            cause = f"{chosen[file] or f'{file} records a stop'}, and a process that it stops is still running"
            remedy = "reset a server with `eisa reset --executor URL`, or end the process first"
            raise InputError(f"{cause}; {remedy}", code=Code.EMERGENCY_STOP) from None
        except OSError as fault:
            raise InputError(f"cannot be removed: {fault.strerror}", code=Code.FILE, file=file) from None
    return list(dict.fromkeys(str(record or f"{file}, which cannot be read") for file, record in chosen.items()))
