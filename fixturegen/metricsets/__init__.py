"""What a metricset loses, and the lines that mend its mapping."""
