"""Finding the expressions and the names of metrics in files."""
