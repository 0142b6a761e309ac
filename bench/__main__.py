"""`python -m bench [NAME...]`: measure the speed and memory targets. Exits 1 if one is missed."""

import compileall
import sys
from importlib import import_module
from pathlib import Path

NAMES = ("startup", "collect", "scoring", "reader", "report", "analyse", "site", "mirror")

ROOT = Path(__file__).resolve().parents[1]

# The benchmarks share the tests' simulated models.
sys.path.insert(0, str(ROOT / "tests"))
# An installed copy has its bytecode, so compiling is not part of what is timed.
compileall.compile_dir(ROOT / "instrument", quiet=1)


if __name__ == "__main__":
    chosen = sys.argv[1:] or NAMES
    if unknown := set(chosen) - set(NAMES):
        sys.exit(f"No benchmark is called {unknown.pop()}. Choose from: {', '.join(NAMES)}.")
    missed = []
    for name in chosen:
        print(f"\n{name}", flush=True)
        if not import_module(f"bench.{name}").main():
            missed.append(name)
    sys.exit(f"\nMissed a target in: {', '.join(missed)}." if missed else 0)
