# ztile-bench.
