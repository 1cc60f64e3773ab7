robot: aloha
