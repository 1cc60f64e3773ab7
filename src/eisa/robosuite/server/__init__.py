"""What runs in the environment's Python, which may be as old as 3.8 and has any MuJoCo from 2.3 on.

These modules import NumPy, MuJoCo, Pillow and each other, and nothing else of eisa.
"""
