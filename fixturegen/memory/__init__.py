"""Reading the families that a Go program declares from a copy of its memory."""
