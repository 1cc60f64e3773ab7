"""Level 2: from goals and an observed world to an ordinary program, with the steps that nobody said."""
