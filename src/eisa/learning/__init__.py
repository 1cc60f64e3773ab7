"""A task as any policy meets it: actions in through the safety filter, and a score by the task's own goals."""
