"""One module for each page of docs/benchmarks, each with a `run()`."""
