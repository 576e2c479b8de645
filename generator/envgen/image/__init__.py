"""From a lock to images: Dockerfiles, build contexts, the build itself, and its checks."""
