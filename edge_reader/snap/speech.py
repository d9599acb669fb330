"""Speaks English through speech-dispatcher or espeak-ng. The text is never more than data to either."""

from __future__ import annotations

import logging
import re
import shutil
import subprocess
import threading
from pathlib import Path

from ..errors import SettingsError
from ..formats.text import UNPRINTABLE

log = logging.getLogger(__name__)

INSTALL = "run `sudo apt install espeak-ng`"
PROGRAMS = (("spd-say", "--wait", "--language", "en"), ("espeak-ng", "-v", "en"))
MARKUP = re.compile(r"[\[\]<>]")  # espeak-ng takes [[...]] for phonemes, and either may take <...> for SSML.


class Voice:
    """Speaks in the background, through the first program that works, or into the file `wav`."""

    def __init__(self, wav: Path | None = None) -> None:
        wanted = [(*PROGRAMS[-1], "-w", str(wav.absolute()))] if wav else PROGRAMS
        self._programs = [program for program in wanted if shutil.which(program[0])]
        self._process: subprocess.Popen[bytes] | None = None
        self._thread: threading.Thread | None = None
        self._hushed = False
        self._lock = threading.Lock()
        if wav and not self._programs:
            raise SettingsError(f"--wav needs espeak-ng: {INSTALL}")
        if not self._programs:
            log.warning("there is no program to speak with: for speech, %s", INSTALL)

    def say(self, text: str) -> None:
        """Cuts short whatever is being said."""
        self.hush()
        self._hushed = False
        self._thread = threading.Thread(
            target=self._speak, args=[MARKUP.sub(" ", UNPRINTABLE.sub(" ", text))]
        )
        self._thread.start()

    def hush(self) -> None:
        with self._lock:
            self._hushed = True
            if self._process:
                self._process.terminate()
        self.wait()

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

    def _speak(self, text: str) -> None:
        for program in list(self._programs):
            with self._lock:
                if self._hushed:
                    return
                self._process = process = subprocess.Popen(
                    [*program, "--", text],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.PIPE,
                )
            complaint = process.communicate()[1].decode(errors="replace").strip()
            if process.returncode <= 0:  # It has finished, or a signal has stopped it.
                return
            self._programs.remove(program)
            log.warning(
                "%s cannot speak: %s", program[0], complaint.rpartition("\n")[2] or "it gives no reason"
            )
