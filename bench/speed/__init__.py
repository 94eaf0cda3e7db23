"""How much time and memory foldout costs, beside its peers and the floors that no proxy can go below."""
