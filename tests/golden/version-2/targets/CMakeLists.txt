project(cross CXX)
