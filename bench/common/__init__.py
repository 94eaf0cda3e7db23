"""What the benchmarks share: a client, a server, documents and peers."""
