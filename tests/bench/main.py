"""Runs the benchmark suites named on the command line, or all of them."""

import importlib
import pkgutil
import sys

import suites

known = [module.name for module in pkgutil.iter_modules(suites.__path__)]
for name in sys.argv[1:] or known:
    if name not in known:
        sys.exit(f"no suite is called {name}; there are {', '.join(known)}")
    importlib.import_module(f"suites.{name}").run()
