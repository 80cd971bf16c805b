"""Starting, reaching and removing clusters."""
