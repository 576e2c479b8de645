name: real
matrix: {compiler: gcc-12, std: [17, 20]}
project: {build: none, configure: none, junit: [report.xml], test: [sh test.sh]}
