"""`python -m congeal` is the command itself."""

import signal
import subprocess
import sys

from ._process import program

signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches the command too, which ends in good order
sys.exit(subprocess.call([program(), *sys.argv[1:]]))
