project('pairs', 'cpp')
