"""What module.yml and Metricbeat's Go source say, and how families become events."""
