"""Level 5: pose estimation of known shapes from the points that depth cameras measure."""
