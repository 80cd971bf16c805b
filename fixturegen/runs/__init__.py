"""One run of a command: its folder, its child processes, its waiting, and how all of it is undone."""
