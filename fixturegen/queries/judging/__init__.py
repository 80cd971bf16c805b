"""Holding what queries need against what a version has."""
