"""A paper's software and platforms, and whether it used them. `sightings` is the way in."""
