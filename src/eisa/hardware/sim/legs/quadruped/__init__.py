"""The trot of a quadruped: footholds, the capture point, and control of the trunk by the forces of the feet."""
