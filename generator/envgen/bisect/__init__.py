"""`envgen bisect`: finding the axis and the version at which a project breaks."""
