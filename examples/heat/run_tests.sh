#!/bin/bash
set -e
mkdir -p ../results
./build/heat 101 500 >../results/rod.csv
gridcheck ../results/rod.csv ../results/rod.xml
