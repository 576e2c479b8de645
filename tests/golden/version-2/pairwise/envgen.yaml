name: pairs
select: pairwise
matrix:
  compiler: [gcc-11, gcc-12, gcc-14]
  cuda: [none, 11.8]
  std: [14, 17, 20]
  cpu: [x86-64, x86-64-v3]
exclude:
  - {provider: conda, std: 14}
