"""The subcommands. Each imports `core` only when it runs, so that the others start quickly."""
