"""Benchmarks of the release build, beside its peers. `bench/run` runs them."""
