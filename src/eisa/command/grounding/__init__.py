"""From noun phrases to the objects and places of the scene."""
