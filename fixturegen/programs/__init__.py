"""Getting the programs and the images that a cluster needs."""
