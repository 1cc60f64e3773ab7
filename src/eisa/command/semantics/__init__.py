"""What each verb and modifier means, as goal predicates and constraints."""
