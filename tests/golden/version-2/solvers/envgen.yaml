name: solvers
matrix: {compiler: gcc-12, python: any}
packages: {apt: [ed], conda: [zlib], pip: [six]}
