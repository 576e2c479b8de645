from setuptools import setup

LATER = ["lost"]
setup(setup_requires=["cython"], install_requires=LATER)
