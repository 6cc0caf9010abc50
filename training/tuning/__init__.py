"""A run of training on a user's labels: what is held out, what is taught, and whether it helped."""
