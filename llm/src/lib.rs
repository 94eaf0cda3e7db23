//! Chat and embedding clients for foldout.
