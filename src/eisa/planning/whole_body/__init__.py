"""Planning for an arm together with the torso that carries it, and the legs that carry the torso."""
