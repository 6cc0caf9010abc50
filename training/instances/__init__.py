"""What the networks that find whole buildings are taught: their targets and their losses."""
