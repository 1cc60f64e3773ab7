"""Motion and manipulation planning: the staged search, its stages and samplers, IK and collision checking."""
