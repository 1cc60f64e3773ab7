robot: panda_mobile
