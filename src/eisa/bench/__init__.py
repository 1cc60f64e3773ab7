"""The task-by-robot matrix, and the check of each claimed success against its physics."""
