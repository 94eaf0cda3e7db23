//! Sandboxes, clients and mock servers for the end-to-end tests.
