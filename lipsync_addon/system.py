"""What Windows does differently from Linux and macOS."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

if sys.platform == "win32":
    import ctypes
    import stat
    from ctypes.wintypes import HANDLE

    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    _kernel.OpenProcess.restype = _kernel.GetCurrentProcess.restype = HANDLE
    _SYNCHRONIZE, _WAIT_TIMEOUT = 0x100000, 0x102
    _ACCESS_DENIED, _SHARING_VIOLATION = 5, 32

    def computer_name() -> str:
        return os.environ.get("COMPUTERNAME", "")

    def is_running(pid: int) -> bool:
        if not (process := _kernel.OpenProcess(_SYNCHRONIZE, False, pid)):
            return ctypes.get_last_error() == _ACCESS_DENIED
        try:
            return _kernel.WaitForSingleObject(HANDLE(process), 0) == _WAIT_TIMEOUT
        finally:
            _kernel.CloseHandle(HANDLE(process))

    def is_in_use(error: OSError) -> bool:
        """Whether a file could not be moved or replaced because a program has it open."""
        return error.winerror in (_ACCESS_DENIED, _SHARING_VIOLATION) and error.filename2 is not None

    def hide(folder: Path) -> None:
        _kernel.SetFileAttributesW(str(folder), stat.FILE_ATTRIBUTE_HIDDEN)

    def exit_at_once(status: int) -> NoReturn:
        """Even `os._exit` lets libraries tidy up, and bpy then reports all its memory as leaked."""
        _kernel.TerminateProcess(HANDLE(_kernel.GetCurrentProcess()), status)
        os._exit(status)

else:

    def computer_name() -> str:
        return os.uname().nodename

    def is_running(pid: int) -> bool:
        try:
            os.kill(pid, 0)  # only asks
        except OSError as error:
            return isinstance(error, PermissionError)
        with suppress(OSError):  # in a container, nobody may ever reap a killed worker
            return not Path(f"/proc/{pid}/stat").read_bytes().rpartition(b") ")[2].startswith(b"Z")
        return True

    def is_in_use(error: OSError) -> bool:
        return False

    def hide(folder: Path) -> None:
        """The dot in front of its name has done it."""

    def exit_at_once(status: int) -> NoReturn:
        os._exit(status)
