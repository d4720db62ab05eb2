"""The benchmark. `python3 -m bench --help` says how to run it."""
