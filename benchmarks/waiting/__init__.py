"""The waits on small and wide tables, each beside a peer or release 0.1.0 in the same run.

Each part is a module whose `rows()` yields rows under `TARGET_HEADER`.
"""
