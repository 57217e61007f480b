"""The whole cluster as local processes, with no Docker: what `make up` and the tests run."""
