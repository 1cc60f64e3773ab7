"""From goals and an observed world to an ordinary program, with the steps that nobody said."""
