"""Level 5: simulated cameras, and the poses of known shapes that can be told from their points."""
