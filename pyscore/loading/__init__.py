"""The commands that change what the warehouse holds: add, remove, build, and the upgrade."""
