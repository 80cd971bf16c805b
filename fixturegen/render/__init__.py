"""Results as documents: module docs, diffs, the report and the plot."""
