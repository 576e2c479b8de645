"""What is kept from one run for the next: results, what `setup` made, and compiled objects."""
