"""A long run of mixed calls, which fails unless foldout's use of resources stays flat."""
