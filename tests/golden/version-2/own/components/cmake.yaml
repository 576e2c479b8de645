providers:
  conda: {versions: [3.99]}
env: {CMAKE_COLOR_DIAGNOSTICS: 'ON'}
