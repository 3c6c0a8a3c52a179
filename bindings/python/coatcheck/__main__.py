"""The command `coatcheck`."""

import os
import signal
import sys
from typing import NoReturn

from ._conversation import PROGRAMS


def main() -> NoReturn:
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(os.path.join(PROGRAMS, "coatcheck"), ["coatcheck", *sys.argv[1:]])


if __name__ == "__main__":
    main()
