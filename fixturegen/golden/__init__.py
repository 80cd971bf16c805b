"""Where fixtures lie, and how their files are read, compared and written."""
