name: wheels
matrix: {python: 3.11, glibc: [none, 2.28]}
packages:
  pip:
    - -r requirements.txt
    - far @ https://example.org/far-1.0-py3-none-any.whl
  pip_indexes: ["https://${INDEX_LOGIN}@example.org/simple"]
project: {test_jobs: auto}
