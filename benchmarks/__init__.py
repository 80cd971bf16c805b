"""`make bench`: the speed targets, each measured beside its yardstick. docs/speed.md has the method."""
