"""From what environments ask for to exact files and shared layers: the lock."""
