"""`python -m benchmarks [suite ...]` prints each suite's results as a Markdown table.

A suite is a module in this package with `run() -> Iterator[Result]`.
"""

import importlib
import pkgutil
import sys
import warnings

import benchmarks


def main() -> None:
    warnings.simplefilter("ignore")  # Peers warn that a set number of steps did not converge.
    for name in sys.argv[1:] or [info.name for info in pkgutil.iter_modules(benchmarks.__path__)]:
        suite = importlib.import_module(f"benchmarks.{name}")
        if hasattr(suite, "run"):
            print(f"\n### {(suite.__doc__ or name).splitlines()[0].rstrip('.')}\n")
            print("| Case | Measured | Target | |\n|---|---|---|---|")
            for result in suite.run():
                print(result, flush=True)


if __name__ == "__main__":
    main()
