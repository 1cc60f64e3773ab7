robot: dual_ur5e
