"""python -m benchmarks.lerobot_checks [CHECK ...], where each is named below. By default it runs all."""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

with TemporaryDirectory() as scratch:
    os.environ |= {"HF_HUB_OFFLINE": "1", "HF_HOME": f"{scratch}/cache"}  # which are read on import
    os.environ.pop("HF_HUB_CACHE", None)

    from benchmarks.lerobot_checks import datasets, evaluation, reinforcement

    checks = {
        "loading": datasets.check_loading,
        "modalities": datasets.check_modalities,
        "tools": datasets.check_tools,
        "evaluation": evaluation.check,
        "reinforcement": reinforcement.check,
    }
    for name in sys.argv[1:] or checks:
        checks[name](Path(scratch, name))
