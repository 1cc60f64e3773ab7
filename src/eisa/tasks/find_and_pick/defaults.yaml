perception: camera
