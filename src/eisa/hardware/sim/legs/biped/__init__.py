"""The walk of a biped: footsteps, the divergent component of motion (DCM) and whole-body inverse dynamics."""
